"""Puts messages on the recorder's clock, whatever clock stamped them and however late they came.

Arrival times can be compared between topics but include delays. Stamps are free of delays but may be
offset, in another time base, or missing. So the arrival is the time, and stamps only reveal delays.
"""

from __future__ import annotations

import numpy as np

from ddl_ros.arrays import Array

JITTER = 0.05  # s of delay that count as none
LATE = 0.35  # s of delay that mark a backlog
LONGEST_DELAY = 120.0  # s; more than this is a wrong stamp
LONGEST_GAP = 60.0  # s; a longer one is no time that the driving took
SETTLING = 1.0  # s in which a backlog from before the recording arrives
COARSEST_TICK = 0.25  # s; simulators publish their clock as seldom as ten times a second
SHORTEST_PERIOD = 0.002  # s between the scans of any lidar
RATE_TOLERANCE = 0.1
IN_STEP = 0.2  # least share of the messages that come at their own pace; the rest may be backlog


def undelayed(arrivals: Array, stamps: Array) -> Array:
    """When each message of one topic would have arrived without a backlog. Both are in order of arrival.

    A backlog is a hill in arrival minus stamp: it rises and comes down again. A clock that drifts, pauses
    or is set makes a slope or a step instead, and those are left alone.
    """
    times = arrivals.copy()
    stamped = np.flatnonzero((stamps > 0) & np.isfinite(stamps) & (stamps != np.roll(stamps, 1)))
    arrivals, stamps = arrivals[stamped], stamps[stamped]
    if len(stamped) < 3 or not _tick_together(arrivals, stamps):
        return times
    offsets = arrivals - stamps
    before, after = np.minimum.accumulate(offsets), np.minimum.accumulate(offsets[::-1])[::-1]
    settling = arrivals <= arrivals[0] + SETTLING
    before[settling] = offsets[settling].min()
    delays = offsets - np.maximum(before, after)
    delays[delays > LONGEST_DELAY] = 0

    # Whoever answers a message answers its arrival, so mere jitter stays; a backlog is undone as a whole.
    episodes = np.cumsum(delays <= JITTER)
    backlog = np.isin(episodes, episodes[delays > LATE]) & (delays > JITTER)
    times[stamped[backlog]] -= delays[backlog]
    return times


def stood_still(times: Array, stamps: Array) -> Array:
    """Which messages came while the clock was paused. A clock that only ticks coarsely loses none."""
    first = np.searchsorted(times, times)
    with np.errstate(invalid="ignore"):
        ahead = stamps - stamps[first]
    paused: Array = (np.arange(len(times)) - first >= 2) & ~((ahead > 0) & (ahead < COARSEST_TICK))
    return paused


def elapsed(times: Array, stamps: Array, gap: float) -> Array:
    """Seconds since the first scan, as they passed for the robot.

    Speeds are per second of the robot's clock, which in a simulation or a replay is not the recorder's.
    So the stamps set the pace wherever they can be believed. A gap keeps its length, unless it is so long
    that the clock was set or the recorder paused.
    """
    with np.errstate(invalid="ignore"):
        steps, stamped = np.diff(times), np.diff(stamps)
    believed = (stamped >= SHORTEST_PERIOD) & (stamped <= gap) & ((steps <= gap) | (steps > LONGEST_GAP))
    if believed.sum() >= 0.8 * len(steps):
        steps = np.where(believed, stamped, steps)
    return np.append(0.0, np.cumsum(np.where(steps > LONGEST_GAP, 1.5 * gap, steps)))


def _tick_together(arrivals: Array, stamps: Array) -> bool:
    """Whether both clocks run at one rate, which those of a slow or fast simulation do not."""
    lag = max(1, min(20, len(stamps) // 4))
    passed, stamped = arrivals[lag:] - arrivals[:-lag], stamps[lag:] - stamps[:-lag]
    rates = passed[stamped > 0] / stamped[stamped > 0]
    return len(rates) > 0 and bool((np.abs(rates - 1) <= RATE_TOLERANCE).mean() >= IN_STEP)
