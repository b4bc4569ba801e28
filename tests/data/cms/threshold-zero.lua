-- A threshold of 0 leaves almost no survivor space.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:CMSInitiatingOccupancyFraction=50 " ..
      "-XX:+UseCMSInitiatingOccupancyOnly -XX:MaxTenuringThreshold=0")

local a = bytes(MB)
for _ = 1, 4 do bytes(8 * MB) end
