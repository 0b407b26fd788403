"""A session as a front end shows it. No ROS, no Qt."""
