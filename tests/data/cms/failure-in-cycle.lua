-- A promotion fails during a cycle.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=16m")

bytes(34 * MB)
bytes(10 * MB)
local a = bytes(10 * MB) -- Java then sleeps for a second.
bytes(10 * MB)
settle()
