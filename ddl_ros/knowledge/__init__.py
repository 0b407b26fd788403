"""The replay of the record, and its copies on the robots."""
