-- Two full collections come before the error.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m " ..
      "-XX:CMSInitiatingOccupancyFraction=100 -XX:+UseCMSInitiatingOccupancyOnly " ..
      "-XX:PretenureSizeThreshold=1m")

local a = bytes(30 * MB)
local b = bytes(20 * MB)
