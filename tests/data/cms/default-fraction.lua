-- The default fraction is 92%.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:+UseCMSInitiatingOccupancyOnly " ..
      "-XX:PretenureSizeThreshold=1m")

bytes(36 * MB)
settle()
local a = bytes(1536 * KB)
settle()
