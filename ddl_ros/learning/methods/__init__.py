"""The default method and the paper's."""
