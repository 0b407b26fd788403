"""A front end's connection to the nodes."""
