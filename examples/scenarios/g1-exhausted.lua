-- Young is so large that its survivors have nowhere to go.
flags("-XX:+UseG1GC -Xms16m -Xmx16m -Xmn12m -XX:ParallelGCThreads=1")

local kept = {}
for i = 1, 61 do
  local array = bytes(200 * KB)
  if i % 2 == 0 then kept[#kept + 1] = array end
end
