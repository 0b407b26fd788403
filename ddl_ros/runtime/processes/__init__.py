"""The nodes and their children as processes: command lines, signals and exits."""
