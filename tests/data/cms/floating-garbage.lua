-- A dead object in eden keeps 8 MB for one cycle.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=1m " ..
      "-XX:CMSMaxAbortablePrecleanTime=200")

local r = refs(1)
r[1] = bytes(8 * MB)
r = nil
bytes(14 * MB)
settle()
for _ = 1, 40 do bytes(512 * KB) end
bytes(14 * MB)
settle()
