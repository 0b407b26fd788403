"""Which pairs a critique is about, and what it does to them."""
