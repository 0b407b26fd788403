"""Scans and odometry become the vector that is looked up. No ROS, no I/O."""
