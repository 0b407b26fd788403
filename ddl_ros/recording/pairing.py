"""Which command belongs to each scan, and what the base made of it.

All times are sorted and on one clock. Commands and velocities have shape (n, 3).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.robot.model import Robot
from ddl_ros.robot.odometry import STALE

GAP = 1.0  # s of silence that make a gap, for lidars of 3 Hz and more
ANSWER_WINDOW = 0.95  # of a scan period; a later command was sent with the next scan
STILL = np.array([0.02, 0.02, 0.05])  # m/s and rad/s that odometry shows at rest
BASE_RESPONSE_TIME = 1.0  # s in which a base answers a command
RUN_NEWS_DELAY = 0.25  # s by which the policy's first command can precede the news of its run
REST = 0.25  # s for which a base must stand to have stopped
PLATEAU = 1.0  # s for which a base must lag behind its command, at one speed, to be at its limit


@dataclass(frozen=True)
class Series:
    """The rows of one topic, each with its time."""

    times: Array
    rows: Array


@dataclass(frozen=True)
class Candidates:
    """Scans that may become pairs, as columns in order of time."""

    scans: Array
    """Each one's place in the order of arrival."""
    times: Array
    stamps: Array
    late: Array
    sent: Array
    """When its command was sent."""
    commands: Array
    velocities: Array
    measured: Array
    """Whether its command is what odometry measured, for want of one that was sent."""

    def __len__(self) -> int:
        return len(self.scans)

    def __getitem__(self, rows: Array | slice) -> Candidates:
        return Candidates(*(column[rows] for column in vars(self).values()))


def scan_period(times: Array) -> float:
    """The usual time between scans."""
    steps = np.diff(times)
    return float(np.median(steps[steps > 0])) if steps.any() else 0.1


def gap_length(period: float) -> float:
    """The silence after which nothing is assumed to have stayed as it was."""
    return max(GAP, 3 * period)


def answers(times: Array, orders: Series) -> tuple[Array, Array]:
    """For each scan, the last command before the next scan was due, with its time; NaN if there is none.

    A teacher answers a scan just after it arrives. With no answer, the earlier command still holds.
    """
    until_next = np.minimum(np.diff(times, append=np.inf), scan_period(times))
    latest = np.searchsorted(orders.times, times + ANSWER_WINDOW * until_next, side="right")
    return np.append(np.nan, orders.times)[latest], np.vstack([np.full(3, np.nan), orders.rows])[latest]


def velocities_at(times: Array, odometry: Series) -> Array:
    """The latest reading at each time; NaN where there is none, or it is stale."""
    latest = np.searchsorted(odometry.times, times, side="right")
    fresh = times - np.append(-np.inf, odometry.times)[latest] <= STALE
    velocities: Array = np.vstack([np.full(3, np.nan), odometry.rows])[latest * fresh]
    return velocities


def across_gap(times: Array, sent: Array, heard: Array, gap: float) -> Array:
    """Whether, between each scan's command and the scan, nothing was `heard` for longer than `gap`.

    The command that replaced it may have been lost in that silence.
    """
    resumed = np.append(-np.inf, heard[1:][np.diff(heard) > gap])
    across: Array = sent < resumed[np.searchsorted(resumed, times, side="right") - 1] - gap
    return across


def during_runs(times: Array, run_states: Series) -> Array:
    """Whether the executor was driving at each time, by its heartbeat of (running,) rows."""
    running = run_states.rows[:, 0] > 0
    starts = run_states.times[running] - RUN_NEWS_DELAY
    ends = np.minimum(np.append(run_states.times[1:], np.inf), run_states.times + GAP)[running]
    during: Array = times <= np.append(-np.inf, ends)[np.searchsorted(starts, times, side="right")]
    return during


def obeyed(commands: Array, velocities: Array) -> Array:
    """Whether odometry shows the base doing as each command says."""
    close: Array = (np.abs(velocities - commands) <= 2 * STILL + 0.25 * np.abs(commands)).all(axis=1)
    return close


def at_rest(velocities: Array) -> Array:
    """Whether odometry shows the base standing. Not so where it says nothing."""
    return np.asarray((np.abs(velocities) <= STILL).all(axis=1))


def as_done(pairs: Candidates, robot: Robot) -> tuple[Array, dict[str, Array]]:
    """The commands as the base carried them out, and for each reason which of them that changed."""
    stopped = stopped_by_itself(pairs.times, pairs.sent, pairs.commands, pairs.velocities)
    done = within_reach(pairs.times, within_limits(pairs.commands, robot), pairs.velocities)
    limited = ~stopped & ~np.isclose(done, pairs.commands).all(axis=1)
    done[stopped] = 0
    done = done.astype(np.float32) + 0  # adding zero turns a gamepad's -0.0 into 0.0
    return done, {"the base had stopped by itself": stopped, "beyond what the base can do": limited}


def stopped_by_itself(times: Array, sent: Array, commands: Array, velocities: Array) -> Array:
    """The scans at which the base had given up a command that was not repeated.

    It then stands until the next command, unlike a base that is slow to start or is changing direction.
    """
    known = ~np.isnan(velocities[:, 0])
    slow = np.abs(velocities).sum(axis=1) < 0.25 * np.abs(commands).sum(axis=1)
    resting = at_rest(velocities) & slow
    stopped = np.zeros(len(times), bool)
    for last in np.flatnonzero(resting & (times - sent > REST) & (np.diff(sent, append=np.inf) > 0)):
        first = np.searchsorted(sent, sent[last])
        moving = np.flatnonzero((known & ~resting)[first:last])
        start = first + (moving[-1] + 1 if len(moving) else 0)
        start += np.argmax(resting[start : last + 1])
        if times[last] - times[start] >= (REST if len(moving) else BASE_RESPONSE_TIME):
            stopped[start : last + 1] = True
    return stopped


def within_limits(commands: Array, robot: Robot) -> Array:
    """The commands, cut to the robot's top speed and turn rate."""
    speeds = np.hypot(commands[:, 0], commands[:, 1])
    limited: Array = commands * (robot.max_speed / np.maximum(speeds, robot.max_speed))[:, None]
    limited[:, 2] = commands[:, 2].clip(-robot.max_turn, robot.max_turn)
    return limited


def within_reach(times: Array, commands: Array, velocities: Array) -> Array:
    """The commands, cut on each axis to the most that odometry shows the base to manage."""
    limits = np.array([_ceiling(times, commands[:, axis], velocities[:, axis], axis) for axis in range(3)])
    return np.clip(commands, -limits, limits)


def _ceiling(times: Array, asked: Array, measured: Array, axis: int) -> float:
    """The speed at which the base levelled off while asked for more, or infinity if it never did."""
    known = ~np.isnan(measured)
    times, asked, measured = times[known], asked[known], measured[known]
    if len(times) < 5:
        return np.inf
    steady = np.median([measured[:-2], measured[1:-1], measured[2:]], axis=0)
    times, asked, top = times[1:-1], asked[1:-1], np.abs(steady).max()
    achieved, wants_more = steady * np.sign(asked), np.abs(asked) > 1.15 * top + STILL[axis]
    if top <= STILL[axis]:  # a differential base ignores sideways commands; other axes are just unreported
        return 0.0 if axis == 1 and _spans(times, wants_more) else np.inf
    for span in _spans(times, wants_more & (achieved > 0.8 * top)):
        _, middle, late = (float(np.median(third)) for third in np.array_split(achieved[span], 3))
        if late <= 1.02 * middle:
            return max(middle, late)
    return np.inf


def _spans(times: Array, holds: Array) -> list[slice]:
    """The stretches of at least `PLATEAU` seconds throughout which something holds, longest first."""
    starts, ends = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2).T
    long = (times[ends - 1] - times[starts] >= PLATEAU) & (ends - starts >= 3)
    return sorted(map(slice, starts[long], ends[long]), key=lambda span: span.start - span.stop)
