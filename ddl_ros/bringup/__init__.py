"""What is launched, and how."""
