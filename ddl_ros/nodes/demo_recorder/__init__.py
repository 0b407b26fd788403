"""demo_recorder turns teleop into demonstrations."""
