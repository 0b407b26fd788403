# One teacher's standing.

string teacher

# The weight of this teacher's critiques.
float64 reputation

# True while it is under a tenth of what it started at.
bool silenced

# How many pairs the teacher's demonstrations gave.
uint64 pairs

# Why the reputation last moved, in a sentence. Empty if it never has.
string reason
