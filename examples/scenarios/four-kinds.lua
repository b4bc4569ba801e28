-- A cache of 10 MB whose entries are replaced at random, so old slowly fills with garbage.
flags("-Xms32m -Xmx32m -Xmn4m")

local cache = refs(100)
for step = 1, 500 do
  cache[step <= 100 and step or math.random(100)] = bytes(100 * KB)
  settle() -- A real program would leave the collector's thread time to finish its cycle.
end
