"""Driving that the command topic does not show, as by a remote that talks to the base directly."""

from __future__ import annotations

import dataclasses

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.recording.pairing import BASE_RESPONSE_TIME, STILL, Candidates, at_rest
from ddl_ros.robot.kinematics import rates, travelled

LEAST_DISTANCE = 0.05  # m of route; less is a wobble
KEPT_UP = 0.7  # share of its speed that a coasting base has lost within `BASE_RESPONSE_TIME`
SLIP = 0.2  # share of the speed that can show as sideways motion on a base that has none


def with_own_motion(scans: Candidates) -> Candidates:
    """Where the base was driven without a command, or against a zero, what it did next is the command."""
    driven = _driven(scans)
    if not driven.any():
        return scans
    measured = np.nan_to_num(scans.velocities)
    following = np.append(driven[1:], False)[:, None]
    done = np.where(following, np.roll(measured, -1, axis=0), measured)
    done[np.abs(done[:, 1]) <= STILL[1] + SLIP * np.abs(done[:, 0]), 1] = 0
    return dataclasses.replace(
        scans,
        commands=np.where(driven[:, None], done, scans.commands),
        sent=np.where(driven, scans.times, scans.sent),
        measured=driven,
    )


def _driven(scans: Candidates) -> Array:
    """The scans at which the base moved unasked, other than by coasting to a stop.

    A gyro also turns in a robot that is picked up. So a mere turn counts only where the remote is the rule.
    """
    times, resting = scans.times, at_rest(scans.velocities)
    asked = ~np.isnan(scans.sent) & scans.commands.any(axis=1)
    unasked = ~asked & ~resting & ~np.isnan(scans.velocities[:, 0])
    driven, by_remote = np.zeros(len(scans), bool), unasked.sum() > asked.sum()
    for start, end in np.flatnonzero(np.diff(unasked, prepend=False, append=False)).reshape(-1, 2):
        span = slice(start, end)
        speeds = rates(scans.velocities[span])
        lately = slice(np.searchsorted(times, times[start] - BASE_RESPONSE_TIME), start)
        set_off = start > 0 and resting[start - 1] and not asked[lately].any()
        kept_up = (speeds[times[span] > times[start] + BASE_RESPONSE_TIME] > KEPT_UP * speeds[0]).any()
        went = travelled(times[span], scans.velocities[span] * (1, 1, by_remote))[-1] >= LEAST_DISTANCE
        driven[span] = went and (set_off or kept_up)
    return driven
