-- 20 MB is free, and no block holds 8 MB.
flags("-XX:+UseConcMarkSweepGC -Xms100m -Xmx100m -Xmn60m -XX:SurvivorRatio=8 " ..
      "-XX:MaxTenuringThreshold=0 -XX:CMSInitiatingOccupancyFraction=93 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:CMSMaxAbortablePrecleanTime=200")

local r = refs(36)
for i = 1, 36 do r[i] = bytes(MB) end
gc()
for i = 1, 36, 2 do r[i] = nil end
local a = bytes(2 * MB)
bytes(30 * MB)
bytes(30 * MB)
settle()
local b = bytes(8 * MB)
bytes(30 * MB)
