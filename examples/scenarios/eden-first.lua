-- Three arrays nearly fill eden, and a fourth does not fit. Try -XX:+UseParallelGC too.
flags("-XX:+UseSerialGC -Xms20m -Xmx20m -Xmn10m -XX:SurvivorRatio=8")

local a = bytes(2 * MB)
local b = bytes(2 * MB)
local c = bytes(2 * MB)
local d = bytes(4 * MB)

print(where(a), where(b), where(c), where(d))
