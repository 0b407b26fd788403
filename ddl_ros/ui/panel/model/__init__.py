"""What a panel knows and decides. No Qt, no ROS; time is passed in."""
