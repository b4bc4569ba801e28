-- With SurvivorRatio given, the threshold stays 15.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:SurvivorRatio=8")

local a = bytes(600 * KB)
for _ = 1, 18 do bytes(10 * MB) end
