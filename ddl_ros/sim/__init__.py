"""The 2D simulator, its courses and scripted teachers, and studies on them. No ROS."""
