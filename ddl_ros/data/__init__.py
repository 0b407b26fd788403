"""What happened, and the settings of the core."""
