"""How an entry gets from its sender to the knowledge file, whatever fails on the way."""
