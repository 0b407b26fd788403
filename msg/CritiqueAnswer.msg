# What became of a critique. One of the run under way is answered twice: when it is recorded, and when the
# run is over and it has taken effect.

# The critique's ID, as sent or as given to it.
string id

# Its teacher.
string teacher

# False if it was refused. Nothing was recorded then.
bool accepted

# The number of the run that it met, or 0 if it met none.
uint32 run

# True while it waits for that run to end.
bool pending

# How many pairs' confidences it changed.
uint32 pairs

# All of this in a sentence, or why it was refused.
string text
