-- The cycle leaves old under 40% free, so it grows.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx120m -Xmn20m " ..
      "-XX:CMSInitiatingOccupancyFraction=70 -XX:+UseCMSInitiatingOccupancyOnly " ..
      "-XX:PretenureSizeThreshold=1m")

local a = bytes(30 * MB)
settle()
