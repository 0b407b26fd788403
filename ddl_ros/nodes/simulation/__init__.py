"""The built-in simulator and Gazebo, on a robot's topics."""
