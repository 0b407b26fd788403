# What the knowledge file holds. Latched, and sent again after each change, which is an executor's cue to fetch it.

# The file's full path, on the machine that runs knowledge_base.
string file

# "real", "gazebo" or "builtin".
string environment

# "default" or "paper".
string method

# How many are in use, which leaves out what has been set aside.
uint64 pairs
uint32 demonstrations

# How many have been recorded, which is also the number of the latest.
uint32 runs
uint32 critiques

# The ID of the latest run; empty before the first.
string latest_run

# When knowledge_base started, in seconds since 1970.
float64 started

# Stands for the file wherever it is moved, and for no other. Entries for it are addressed to this.
string identity

# The names of the places that the robot can be sent to.
string[] places
