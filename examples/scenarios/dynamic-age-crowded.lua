-- The start of dynamic-age.lua, beside over 1 MB of small objects, standing in for a JVM's own.
flags("-XX:+UseSerialGC -Xms20m -Xmx20m -Xmn10m -XX:SurvivorRatio=8 -XX:MaxTenuringThreshold=15")

local crowd = refs(65534)
for n = 1, #crowd do crowd[n] = bytes(8) end

local a = bytes(256 * KB)
local b = bytes(256 * KB)
local c = bytes(4 * MB)
local d = bytes(4 * MB)
