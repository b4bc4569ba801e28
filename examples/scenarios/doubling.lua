-- Keep every version of a string that doubles, and catch the error when memory runs out.
flags("-XX:+UseSerialGC -Xms60m -Xmx60m -XX:NewRatio=2 -XX:SurvivorRatio=8")

local kept, size = {}, 6
while pcall(function() kept[#kept + 1] = bytes(size) end) do
  size = size * 2
end

print(("%d arrays fit, and one of %d MB did not"):format(#kept, size // MB))
