"""What each teacher would like at each place, and the fair compromise between them."""
