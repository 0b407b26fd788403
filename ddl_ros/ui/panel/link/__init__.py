"""The panel's side of the ROS graph. No Qt, and all of it runs on one thread of its own."""
