"""Pairs, policy, credit, outcomes and reputation. No ROS, no I/O."""
