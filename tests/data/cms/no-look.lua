-- Allocating in old does not begin a cycle at once, so the full collection finds none.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=1m")

bytes(24 * MB)
local a = bytes(18 * MB)
settle()
