"""Logic that nodes and clients share. No ROS."""
