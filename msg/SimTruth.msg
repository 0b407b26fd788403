# What someone standing in the simulated room would see, with each scan. For scripted teachers and for scoring:
# the robot's nodes never read it.

# Simulated seconds, as on /clock.
float64 time

# How often the robot has been put on the start.
uint32 resets

# x and y in metres and yaw in radians, on the map.
float64[3] pose

# The gap between the footprint and the nearest thing, up to a metre, and that thing's bearing in radians.
float64 clearance
float64 bearing

# Contacts since the robot was last put on the start.
uint32 contacts

# x, y and radius of each passer-by in turn, in metres.
float64[] people
