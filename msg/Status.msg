# What the knowledge file holds. Latched, and sent again after each change.

# The file's full path, on the machine that runs knowledge_base.
string file

# "real", "gazebo" or "builtin".
string environment

# How many of each are in use, which leaves out what has been set aside.
uint64 pairs
uint32 demonstrations
uint32 critiques

# The number of the latest run, or 0 before the first.
uint32 runs

# Differs each time that knowledge_base starts. Changes are numbered within an epoch.
string epoch

# The number of the latest change. An executor that has an earlier one fetches the rest.
uint64 change
