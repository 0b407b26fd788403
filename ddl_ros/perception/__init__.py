"""Scans become views, and views the vector that is looked up."""
