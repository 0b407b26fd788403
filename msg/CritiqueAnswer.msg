# What became of a critique. One of the run under way is answered twice: when it is recorded, and when the
# run is over and it has taken effect.

# The critique's ID, as sent or as given to it.
string id

# Its teacher.
string teacher

# Whether it is in the knowledge file. If not, it was refused, unless it is `pending`.
bool accepted

# The number of the run that it met, or 0 if it met none.
uint32 run

# True if another answer will follow: it waits for that run to end or, if not yet accepted, to be recorded.
bool pending

# How many pairs' confidences it changed.
uint32 pairs

# All of this in a sentence, or why it was refused.
string text
