-- The young collection is skipped, and old then grows to its maximum.
flags("-XX:+UseConcMarkSweepGC -Xms50m -Xmx64m -Xmn20m " ..
      "-XX:CMSInitiatingOccupancyFraction=100 -XX:+UseCMSInitiatingOccupancyOnly " ..
      "-XX:MaxTenuringThreshold=0 -XX:SurvivorRatio=8")

local r = refs(3)
for i = 1, 3 do r[i] = bytes(12 * MB) end
bytes(5 * MB)
settle()
r = nil
bytes(10 * MB)
bytes(5 * MB)
