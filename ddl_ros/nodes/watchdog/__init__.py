"""watchdog stops the robot when whoever drives it falls silent."""
