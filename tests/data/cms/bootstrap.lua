-- With no flag, the first cycle begins at 50%.
flags("-XX:+UseConcMarkSweepGC -Xms60m -Xmx60m -Xmn20m -XX:PretenureSizeThreshold=1m")

bytes(19 * MB)
settle()
local a = bytes(2 * MB)
settle()
