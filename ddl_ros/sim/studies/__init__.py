"""Seeded sessions under each method, and their statistics."""
