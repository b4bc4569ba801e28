-- Old grows for an object only after a full collection, and a cycle follows.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx120m -Xmn20m -XX:CMSBootstrapOccupancy=100 " ..
      "-XX:PretenureSizeThreshold=1m")

local a = bytes(20 * MB)
local b = bytes(24 * MB)
b = nil
settle()
