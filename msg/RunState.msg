# The run under way, or else the latest. Latched on ddl/run: sent as a run starts, about 20 times a second while
# it lasts, and once as it ends. The stream is also the executor's heartbeat.

# Whether the run is under way.
bool running

# The run's ID in the knowledge file.
string id

# The number that the run is expected to get there; 0 if that is not known.
uint32 number

# When the run began, by the executor's clock.
builtin_interfaces/Time started

# Seconds since then. Stretches and moments of critiques are counted in these.
float64 elapsed

# Whether this run only records outcomes, and teaches nothing.
bool evaluation

# The teacher who holds the controls; may be empty.
string teacher

# The share of the route that is behind the robot, from 0 to 1.
float64 progress

# The ID of the pair that is driving, or -1.
int64 pair -1

# The teacher whose demonstration that pair is from.
string driven_by

# x and y in metres and yaw in radians, from odometry. Empty without odometry.
float64[<=3] pose

# Once the run is over: goal, stopped, takeover, stuck, lost, timeout or fault.
string ending

# The ending in words.
string reason

# The place that the robot is going to; may be empty.
string destination

# In words, why it is not simply driving its path, as when it waits for the way to clear; else empty.
string activity

# In words, how quickly the base answers its commands, as far as that has been measured.
string response

# Whether the robot was sent to places by name, round several laps, or there and back.
bool on_errand
