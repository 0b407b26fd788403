"""policy_executor drives the robot."""
