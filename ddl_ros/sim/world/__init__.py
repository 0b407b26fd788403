"""Maps, people and the simulated robot."""
