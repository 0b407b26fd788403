"""The rclpy plumbing that several nodes share."""
