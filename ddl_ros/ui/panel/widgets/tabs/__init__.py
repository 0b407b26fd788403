"""The tabs that show the history."""
