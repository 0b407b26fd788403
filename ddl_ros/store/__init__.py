"""The knowledge file. No ROS."""
