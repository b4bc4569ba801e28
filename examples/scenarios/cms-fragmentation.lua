-- Every other array dies, so the sweep leaves old half empty and in small pieces.
flags("-XX:+UseConcMarkSweepGC -Xms100m -Xmx100m -Xmn60m -XX:SurvivorRatio=8 " ..
      "-XX:MaxTenuringThreshold=0 -XX:CMSInitiatingOccupancyFraction=93 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly")

local arrays = refs(36)
for i = 1, 36 do arrays[i] = bytes(MB) end
gc()
for i = 1, 36, 2 do arrays[i] = nil end

local small = bytes(2 * MB)
bytes(30 * MB)
bytes(30 * MB) -- Promoting `small` takes old over the fraction, and a cycle begins.
settle()

local large = bytes(8 * MB)
bytes(30 * MB)
