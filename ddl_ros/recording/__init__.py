"""A robot's topics become a demonstration."""
