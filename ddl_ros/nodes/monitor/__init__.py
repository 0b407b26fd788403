"""monitor publishes diagnostics and RViz markers."""
