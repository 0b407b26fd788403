"""One run: the controllers and the guard."""
