-- A leak: keep arrays of up to 200 KB until memory runs out. It ends with status 3.
flags("-XX:+UseSerialGC -Xms60m -Xmx60m -XX:NewRatio=2 -XX:SurvivorRatio=8")

local kept = {}
while true do
  kept[#kept + 1] = bytes(math.random(200 * KB))
end
