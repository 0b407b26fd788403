"""Scripted teachers, who drive and critique."""
