-- Nothing happens at 47.5%, and a cycle at 52.5%.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=1m")

bytes(19 * MB)
settle()
local a = bytes(2 * MB)
settle()
