"""The ROS side: nodes that translate between topics and the core."""
