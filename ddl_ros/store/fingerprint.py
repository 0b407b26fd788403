"""Saved results hold only for the inputs and the code that made them."""

import functools
import hashlib
from pathlib import Path

CORE = (
    "robot",
    "perception",
    "data",
    "recording",
    "localisation",
    "policy",
    "control",
    "learning",
    "knowledge",
)
"""The packages that decide what is learned from a record, and how the robot drives by it."""


def fingerprint(inputs: bytes, *packages: str) -> str:
    """Changes with `inputs`, and with the source of the named packages of ddl_ros."""
    return hashlib.sha256(b"".join([*map(_source, packages), inputs])).hexdigest()[:24]


@functools.cache
def _source(package: str) -> bytes:
    files = sorted((Path(__file__).parents[1] / package).rglob("*.py"))
    return b"".join(file.read_bytes() for file in files if file.exists())  # colcon leaves dangling links
