# One teacher's opinion of a run, or of a stretch of it. "{teacher: ana, score: -1}" is complete.

# Who says so: someone who has given a demonstration or been enrolled. Case and outer spaces do not matter.
string teacher

# From -1 (bad) to 1 (good).
float64 score

# The number of the run. 0 means the one under way, or else the latest.
uint32 run

# The stretch, in seconds since the run began. An end of 0 means to the run's end, so 0 and 0 is all of it.
float64 start
float64 end

# True means "this moment" of the run under way, in place of start and end. It is taken to be about
# what happened just before, since people react late.
bool now

# The same for a moment that is past, in seconds since the run began. 0 means none.
float64 moment

# What the robot should have done there, such as "slower". May be empty.
string advice

# Free text, kept with the critique. May be empty.
string comment

# Made by the sender, so that sending the same critique twice is harmless. May be empty.
string id

# Where it was given, such as "phone", "panel" or "command". Left empty, it becomes "topic" or "service".
string origin
