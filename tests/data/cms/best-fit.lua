-- 3 MB takes the hole of 4 MB and spares that of 10 MB for 9 MB.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=95 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=1m")

bytes(10 * MB)
local a = bytes(2 * MB)
bytes(4 * MB)
local b = bytes(22 * MB + 512 * KB)
settle()
local c = bytes(3 * MB)
local d = bytes(9 * MB)
settle()
