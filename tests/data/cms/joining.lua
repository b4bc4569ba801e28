-- The sweep joins dead neighbours into a block that holds 15 MB.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=85 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=1m")

local r = refs(18)
for i = 1, 18 do r[i] = bytes(2 * MB) end
for i = 2, 15 do r[i] = nil end
settle()
local a = bytes(15 * MB)
settle()
