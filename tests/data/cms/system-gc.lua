-- System.gc() is one full collection.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=1m")

local a = bytes(100 * KB)
bytes(8 * MB)
gc()
