"""Contacts as the lidar shows them, for a robot that has no bumper."""

from __future__ import annotations

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.self_filter import without_own_parts

EPISODE = 1.0  # s; contacts, or interventions, closer together than this are one


def grazing(views: Array, footprint: Footprint, own: Array, least: float) -> tuple[Array, Array]:
    """Which views show something within `least` metres of the footprint, and their clearances."""
    clearances = footprint.clearances(without_own_parts(views.astype(np.float32), own))
    return clearances.min(axis=1) < least, clearances


def onsets(times: Array, active: Array) -> Array:
    """True where an episode begins."""
    ticks = np.flatnonzero(active)
    began = np.zeros(len(times), bool)
    began[ticks[np.diff(times[ticks], prepend=-np.inf) > EPISODE]] = True
    return began
