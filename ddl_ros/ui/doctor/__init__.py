"""`ddl doctor`: listens to a robot, and says what to mend."""
