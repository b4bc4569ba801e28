-- An array over half a region gets regions of its own, and a young pause frees it.
flags("-XX:+UseG1GC -Xms32m -Xmx32m -Xmn4m")

local small = bytes(400 * KB)
local large = bytes(2500 * KB)
print(where(small), where(large))

large = nil
for _ = 1, 8 do bytes(400 * KB) end
