-- The full collection copies young and sweeps old.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=2m " ..
      "-XX:-UseCMSCompactAtFullCollection")

local a = bytes(700 * KB)
bytes(8 * MB)
local b = bytes(4 * MB)
gc()
