"""The base: its size, limits, kinematics and odometry."""
