# An answer to ddl/run, on ddl/presence, from a program that can stop the robot. A teaching run waits for the
# first answer before it moves, and stops when anyone who has answered falls silent.

# The ID of the run that is answered.
string run

# Who answers, such as "demo_recorder on laptop".
string name
