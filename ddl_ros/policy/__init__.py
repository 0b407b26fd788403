"""The pairs, and the look-up among them."""
