-- With the fraction at 100, a cycle begins because young might not fit.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m " ..
      "-XX:CMSInitiatingOccupancyFraction=100 -XX:+UseCMSInitiatingOccupancyOnly " ..
      "-XX:PretenureSizeThreshold=16m -XX:CMSMaxAbortablePrecleanTime=200")

local a = bytes(12 * MB)
bytes(12 * MB)
a = nil
bytes(22 * MB)
settle()
