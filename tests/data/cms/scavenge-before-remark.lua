-- The remark empties young first, but the initial mark has kept the 8 MB.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=1m " ..
      "-XX:+CMSScavengeBeforeRemark")

local r = refs(1)
r[1] = bytes(8 * MB)
r = nil
bytes(14 * MB)
settle()
