-- An array has the ages 1 to 6, and the seventh young collection promotes it.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly")

local a = bytes(100 * KB)
for _ = 1, 8 do bytes(10 * MB) end
