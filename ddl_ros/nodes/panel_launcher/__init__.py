"""panel opens the teaching panel beside the other nodes."""
