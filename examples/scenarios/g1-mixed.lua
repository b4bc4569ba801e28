-- Old regions that are mostly garbage are marked, and then emptied a few at a time.
flags("-XX:+UseG1GC -Xms32m -Xmx32m -Xmn4m -XX:G1MixedGCCountTarget=2")

local kept = {}
for i = 1, 80 do kept[i] = bytes(200 * KB) end
gc() -- which leaves them in 16 old regions

for i = 1, 80 do
  if i % 5 ~= 0 then kept[i] = nil end
end
for _ = 1, 90 do
  bytes(200 * KB)
  settle() -- lets a cycle finish, so that every run is alike
end
