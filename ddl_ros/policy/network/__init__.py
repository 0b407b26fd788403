"""Demonstrations join into one network of stretches, junctions and places.

Each stretch is an interval of one axis, and a pair's progress is its place on that axis.
"""
