"""One folder a node. Nodes translate between topics and the core, and never import each other."""
