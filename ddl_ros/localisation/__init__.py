"""Where the robot is, relative to what a demonstration saw."""
