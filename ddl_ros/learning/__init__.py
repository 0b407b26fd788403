"""Critiques become confidences and reputations."""
