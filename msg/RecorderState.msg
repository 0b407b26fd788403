# What demo_recorder is doing. Latched on ddl/recording, and sent at every change.

# Whether a demonstration is being recorded.
bool recording

# Who is recording, or else who did last.
string teacher

# The ID of the run that this teacher took over; empty for an ordinary demonstration.
string corrects

# How the last recording ended and what was kept of it, in words. Empty while recording.
string message

# What the teacher called the place where the last recording ended; may be empty.
string to_place
