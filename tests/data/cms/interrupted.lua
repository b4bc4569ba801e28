-- System.gc() throws a cycle away.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=12m")

bytes(18 * MB)
local a = bytes(4 * MB)
bytes(10 * MB)
bytes(4 * MB) -- Java then sleeps for a second.
gc()
settle()
