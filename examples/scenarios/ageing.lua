-- A small array is copied between the survivor spaces until it is old enough to be promoted.
flags("-XX:+UseSerialGC -Xms20m -Xmx20m -Xmn10m -XX:MaxTenuringThreshold=3")

local small = bytes(100 * KB)

bytes(5 * MB)
for collection = 1, 4 do
  bytes(5 * MB) -- Eden cannot hold two of these, so each causes a young collection.
  print(collection, where(small), age(small))
end
