"""The nodes' parameters, and the files and command lines that they come from."""
