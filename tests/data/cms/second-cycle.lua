-- Floating garbage keeps old above the fraction, and the next cycle frees it.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:PretenureSizeThreshold=1m " ..
      "-XX:+CMSScavengeBeforeRemark")

local r = refs(1)
r[1] = bytes(22 * MB)
r = nil
settle()
settle()
