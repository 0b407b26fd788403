"""Import and export of recordings. No ROS."""
