-- Fill a cache, drop it, and start again.
flags("-XX:+UseParallelGC -Xms30m -Xmx30m -Xmn10m")

local cache = {}
for n = 1, 7 do cache[n] = bytes(3 * MB) end

cache = {}
for n = 1, 2 do cache[n] = bytes(3 * MB) end
