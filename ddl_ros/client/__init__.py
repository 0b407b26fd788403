"""What every front end knows of a session, and how it hears of it."""
