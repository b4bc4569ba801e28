-- Old grows for a promotion, and no full collection follows.
flags("-XX:+UseConcMarkSweepGC -Xms30m -Xmx100m -Xmn20m " ..
      "-XX:CMSInitiatingOccupancyFraction=100 -XX:+UseCMSInitiatingOccupancyOnly")

local r = refs(5)
for i = 1, 5 do r[i] = bytes(3 * MB) end
bytes(3 * MB)
settle()
