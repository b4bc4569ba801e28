-- A full collection that only sweeps leaves no block, so the last resort compacts.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m " ..
      "-XX:CMSInitiatingOccupancyFraction=100 -XX:+UseCMSInitiatingOccupancyOnly " ..
      "-XX:PretenureSizeThreshold=1m -XX:CMSFullGCsBeforeCompaction=3")

local r = refs(18)
for i = 1, 18 do r[i] = bytes(2 * MB) end
for i = 1, 18, 2 do r[i] = nil end
local a = bytes(10 * MB)
