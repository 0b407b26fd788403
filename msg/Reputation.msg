# One teacher's standing.

string teacher

# Starts at 1, and follows whether this teacher's critiques made the runs better.
float64 reputation

# How much their critiques count now. It is less than the reputation for newcomers, who share one say.
float64 weight

# True while the reputation is under a tenth of what it started at.
bool silenced

# How many pairs the teacher's demonstrations gave.
uint64 pairs

# Why the reputation last moved, in a sentence. Empty if it never has.
string reason
