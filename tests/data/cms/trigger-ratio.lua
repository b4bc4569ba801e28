-- This ratio makes the fraction 70%.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:+UseCMSInitiatingOccupancyOnly " ..
      "-XX:PretenureSizeThreshold=1m -XX:CMSTriggerRatio=25")

bytes(27 * MB)
settle()
local a = bytes(2 * MB)
settle()
