"""web serves the page from which each teacher critiques on their own phone."""
