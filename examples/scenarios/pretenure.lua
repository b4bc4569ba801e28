-- An array over the threshold starts life in old. Only Serial honours the flag.
flags("-XX:+UseSerialGC -Xms20m -Xmx20m -Xmn10m -XX:PretenureSizeThreshold=3m")

local large = bytes(4 * MB)

print(where(large))
