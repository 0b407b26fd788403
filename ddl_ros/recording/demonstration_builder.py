"""Scans, commands and odometry become a demonstration: live, from a bag or in a study."""

from __future__ import annotations

import math
from array import array
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import MAX_TICKS, Demonstration
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import Scan
from ddl_ros.perception.view_buffer import ScanLog
from ddl_ros.recording import pairing
from ddl_ros.recording.pairing import Candidates, Series
from ddl_ros.recording.summary import Summary
from ddl_ros.recording.time_sync import elapsed, stood_still, undelayed
from ddl_ros.recording.touches import notes_on_touches
from ddl_ros.recording.uncommanded import with_own_motion
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.model import Mount, Robot
from ddl_ros.robot.odometry import Odometer
from ddl_ros.robot.se2 import Pose2D

CLOCK_JUMP = 0.5  # s by which arrivals must go back for the clock to have been set
FLOOD = 0.02  # s; of the messages that come this close together between two scans, the last is enough
SAME_PLACE = 0.03  # m by which noise alone moves most of a view


class NoCommands(Refusal):
    """No command but zero came, and odometry shows no driving in its place."""


class Recording:
    """Feed it messages as they arrive, then `finish`.

    An `arrival` is seconds on the recorder's own clock. A `stamp` is the header's, on any clock, or zero.
    """

    def __init__(self, robot: Robot, mount: Mount | None = None) -> None:
        self.robot = robot
        self.mount = mount or robot.mount
        """Applies to the scans that follow; set it when TF becomes known."""
        self.interrupted = ""
        """Why the recording takes no more messages, if so. What it holds can still be finished."""
        self._scans = ScanLog()
        self._scan_clocks = array("d")
        self._commands, self._odometry, self._run_states = _Log(), _Log(), _Log()
        self._odometer = Odometer(robot)
        self._now = -math.inf
        self._malformed, self._error, self._spikes = 0, "", 0

    def __len__(self) -> int:
        """The number of well-formed scans so far."""
        return len(self._scan_clocks) // 2

    def add_scan(self, arrival: float, scan: Scan, stamp: float = 0.0) -> None:
        if len(self) == MAX_TICKS:
            self.interrupted = f"a demonstration holds at most {MAX_TICKS} scans"
        if self._accepts(arrival):
            self._scans.add(scan, self.mount)
            self._scan_clocks.extend((arrival, stamp))
            self._commands.opened = self._odometry.opened = -math.inf

    def add_malformed_scan(self, error: str) -> None:
        """Count a scan that could not be read."""
        self._malformed, self._error = self._malformed + 1, self._error or error

    def add_command(self, arrival: float, command: Twist2D, stamp: float = 0.0) -> None:
        """Take a teacher's command. One that was in force before the recording began goes in first."""
        if self._accepts(arrival):
            self._commands.add(arrival, stamp, command)

    def add_odometry(
        self, arrival: float, twist: Twist2D, pose: Pose2D | None = None, stamp: float = 0.0
    ) -> None:
        """Take an odometry message as it came; spikes and jumps are left out here."""
        if self._accepts(arrival):
            velocity = self._odometer.update(stamp or arrival, twist, pose)
            if velocity is None:
                self._spikes += 1
            else:
                self._odometry.add(arrival, stamp, velocity)

    def add_run_state(self, arrival: float, running: bool) -> None:
        """Take the executor's heartbeat. What the policy drove is no teacher's."""
        if self._accepts(arrival):
            self._run_states.add(arrival, 0.0, (running, 0.0, 0.0))

    def finish(self, teacher: str, **details: Any) -> tuple[Demonstration, Summary]:
        """The demonstration so far, with `details` as its further fields. Refuses one that has no driving.

        The recording is left as it is.
        """
        self._require_scans()
        orders, odometry = self._commands.series(), self._odometry.series()
        if pairing.at_rest(odometry.rows).all():
            self._require_a_change_of_view(odometry, orders)
            odometry = Series(odometry.times[:0], odometry.rows[:0])
        every = with_own_motion(self._pair(orders, odometry))
        gap = pairing.gap_length(pairing.scan_period(every.times))
        sound, dropped = self._sift(every, odometry, gap)

        done, changed = pairing.as_done(sound, self.robot)
        changed["no command told of the motion, so it is taken from odometry"] = sound.measured
        moving = np.flatnonzero(done.any(axis=1))
        if not len(moving):
            raise self._why_no_driving(orders, dropped)
        driven = slice(moving[0], moving[-1] + 1)
        kept = sound[driven]
        dropped["idle at the start or end"] = len(sound) - len(kept)

        if self.interrupted:
            details["ends_at_goal"] = False
        demonstration = Demonstration(
            teacher=teacher,
            times=elapsed(kept.times, kept.stamps, gap),
            views=self._scans.views(kept.scans),
            commands=done[driven],
            velocities=kept.velocities if len(odometry.times) else None,
            coverage=self._scans.coverage(),
            **{"robot": self.robot.model, **details},
        )
        return demonstration, Summary(
            scans=len(self) + self._malformed,
            pairs=len(kept),
            moving=len(moving),
            duration=float(demonstration.times[-1]),
            gaps=int((np.diff(demonstration.times) > gap).sum()),
            dropped={reason: count for reason, count in dropped.items() if count},
            changed={why: int(rows[driven].sum()) for why, rows in changed.items() if rows[driven].any()},
            notes=self._notes(int(kept.late.sum()), odometry) + notes_on_touches(demonstration, self.robot),
        )

    def _pair(self, orders: Series, odometry: Series) -> Candidates:
        arrivals, stamps = np.array(self._scan_clocks).reshape(-1, 2).T
        if len(self) > 2 and arrivals.min() == arrivals.max():
            raise Refusal("the clock stood still throughout; was simulation time used without a /clock?")
        times = undelayed(arrivals, stamps)
        scans = np.argsort(times, kind="stable")
        times = times[scans]
        sent, commands = pairing.answers(times, orders)
        velocities = pairing.velocities_at(times, odometry)
        late, measured = times < arrivals[scans], np.zeros(len(scans), bool)
        return Candidates(scans, times, stamps[scans], late, sent, commands, velocities, measured)

    def _sift(self, every: Candidates, odometry: Series, gap: float) -> tuple[Candidates, dict[str, int]]:
        """Those that can be paired truthfully, and how many of the rest fell for each reason."""
        runs = self._run_states.series()
        orphaned = pairing.across_gap(
            every.times, every.sent, np.sort(np.append(every.times, odometry.times)), gap
        )
        faults = {
            "the policy was driving": pairing.during_runs(every.times, runs)
            | pairing.during_runs(every.sent, runs),
            "before the first command": np.isnan(every.sent),
            "no valid reading": self._scans.blind()[every.scans],
            "a part of the sweep was missing": self._scans.partial()[every.scans],
            "the clock stood still": stood_still(every.times, every.stamps),
            "the command was not finite": ~np.isfinite(every.commands).all(axis=1),
            "no command since a gap": orphaned & ~pairing.obeyed(every.commands, every.velocities),
        }
        dropped, keep = {f"malformed ({self._error})": self._malformed}, np.ones(len(every), bool)
        for reason, faulty in faults.items():
            dropped[reason], keep = int((keep & faulty).sum()), keep & ~faulty
        return every[keep], dropped

    def _accepts(self, arrival: float) -> bool:
        if arrival > self._now:
            self._now = arrival
        elif not arrival >= self._now - CLOCK_JUMP and not self.interrupted:
            self.interrupted = f"the clock jumped back by {self._now - arrival:.1f} s"
        return not self.interrupted

    def _require_scans(self) -> None:
        if not len(self):
            raise Refusal(f"every scan was malformed: {self._error}" if self._error else "no scan arrived")
        if self._malformed > 9 * len(self):
            raise Refusal(f"nearly every scan was malformed: {self._error}")

    def _require_a_change_of_view(self, odometry: Series, orders: Series) -> None:
        """Odometry that never moves is either out of order or right, and the scans tell which."""
        if not len(odometry.times) or not (np.abs(orders.rows) > 2 * pairing.STILL).any():
            return
        views = self._scans.views(np.linspace(0, len(self) - 1, 32).astype(int)).astype(np.float32)
        with np.errstate(invalid="ignore"):
            shifts = np.abs(views - views[0])
        if ((shifts > SAME_PLACE).sum(axis=1) < 0.25 * np.isfinite(shifts).sum(axis=1)).all():
            raise Refusal("the robot never moved: it was given commands, but odometry and scans stayed still")

    def _why_no_driving(self, orders: Series, dropped: dict[str, int]) -> Refusal:
        if not orders.rows.any():
            cause = "every command was zero" if len(orders.times) else "no command arrived"
            return NoCommands(f"the robot never moved: {cause}")
        reasons = "".join(f"; {count} dropped: {reason}" for reason, count in dropped.items() if count)
        return Refusal(f"none of the {len(self)} scans shows a teacher moving the robot{reasons}")

    def _notes(self, late: int, odometry: Series) -> tuple[str, ...]:
        notes = {
            f"{late} late scans were put back in their place": late,
            f"{self._spikes} implausible odometry readings were ignored": self._spikes,
            "odometry never showed motion and was ignored": self._odometry.values and not len(odometry.times),
            f"cut short: {self.interrupted}": self.interrupted,
        }
        return tuple(note for note, applies in notes.items() if applies)


class _Log:
    """Commands or velocities with their arrivals and stamps, in 40 bytes each."""

    def __init__(self) -> None:
        self.values = array("d")
        self.opened = -math.inf
        """Arrival of the first message that the last row stood for."""

    def add(self, arrival: float, stamp: float, row: tuple[float, float, float]) -> None:
        if 0 <= arrival - self.opened < FLOOD:
            del self.values[-5:]
        else:
            self.opened = arrival
        self.values.extend((arrival, stamp, *row))

    def series(self) -> Series:
        table: Array = np.array(self.values).reshape(-1, 5)
        times = undelayed(table[:, 0], table[:, 1])
        order = np.argsort(times, kind="stable")
        return Series(times[order], table[order, 2:])
