-- Two arrays fill over half a survivor space, so Serial promotes them at age 1 instead of 15.
flags("-XX:+UseSerialGC -Xms20m -Xmx20m -Xmn10m -XX:SurvivorRatio=8 -XX:MaxTenuringThreshold=15")

local a = bytes(256 * KB)
local b = bytes(256 * KB)
local c = bytes(4 * MB)
local d = bytes(4 * MB)
print("after one collection", where(a), where(b))

d = nil -- Without this line the old array would live until the new one had been made.
d = bytes(4 * MB)
print("after two collections", where(a), where(b))
