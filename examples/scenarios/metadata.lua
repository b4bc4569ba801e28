-- Classes that are loaded and dropped cause full collections in an empty heap.
flags("-XX:+UseSerialGC -Xms20m -Xmx20m -XX:MetaspaceSize=8m")

for _ = 1, 20 do metadata(1 * MB) end
