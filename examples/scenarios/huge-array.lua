-- An array larger than eden goes straight to old, with no collection.
flags("-XX:+UseSerialGC -Xms60m -Xmx60m -XX:NewRatio=2 -XX:SurvivorRatio=8")

local huge = bytes(20 * MB)

print(where(huge))
