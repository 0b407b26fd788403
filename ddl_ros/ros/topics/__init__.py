"""The robot's own topics: its sensors and its commands."""
