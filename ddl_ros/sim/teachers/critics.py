"""Scripted critics: an honest one with tastes of their own, and the ways of being less than honest."""

from __future__ import annotations

import dataclasses
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import ADVICE, Critique
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.teacher_spec import Teacher
from ddl_ros.sim.teachers.ground_truth import Sight

ATTENTION = 6  # remarks that a person makes on one run
REACTION = (0.3, 1.2)  # s from an event to the key press
MISJUDGED_GAP = 0.02  # m
MISPLACED_TIME = 0.3  # s
FLOOD = 8  # times that a flooder says everything


class Remark(NamedTuple):
    start: float
    end: float
    """Equal to `start` for a reaction to a moment."""
    score: float
    advice: str = ""


@dataclass(frozen=True)
class Critic:
    teacher: Teacher
    scenario: Scenario
    best_time: float
    """The fastest teacher's mean demonstration time, which everyone has watched."""

    @property
    def caution(self) -> float:
        return self.scenario.caution_of(self.teacher)

    def critiques(self, sight: Sight, run: str, number: int, rng: np.random.Generator) -> list[Critique]:
        """What this critic says about the watched run with this ID and number."""
        strategy = self.teacher.critic
        if strategy == "turncoat":
            strategy = "honest" if number <= self.scenario.watched_runs // 2 else "saboteur"
        elif strategy == "colluder":  # colluders agree on every word beforehand
            rng, strategy = np.random.default_rng(zlib.crc32(sight.poses.tobytes())), "saboteur"
        if strategy == "honest":
            remarks = self._with_faults(self._honest(sight, rng), rng)
        elif strategy == "saboteur":
            remarks = self._sabotage(sight, rng)
        elif strategy == "partisan":
            remarks = self._partisan(sight)
        elif strategy == "flooder":
            remarks = FLOOD * (self._partisan(sight) if self.teacher.route else self._sabotage(sight, rng))
        elif strategy == "random":
            starts = rng.uniform(0, sight.duration, ATTENTION // 2)
            remarks = [_at_random(Remark(start, start + 3, 0), rng) for start in starts]
        else:
            remarks = []
        return [self._critique(remark, sight, run, rng) for remark in remarks]

    def whole_run(self, sight: Sight, run: str, rng: np.random.Generator) -> list[Critique]:
        """An honest thumb up or down, as one line of `ros2 topic pub` sends it."""
        content = sight.clean and sight.duration < (1 + self.caution) * self.best_time
        remarks = self._with_faults([Remark(0, sight.duration, 1 if content else -1)], rng)
        return [Critique(teacher=self.teacher.name, run=run, score=remark.score) for remark in remarks]

    def satisfaction(self, sight: Sight, interventions: int) -> float:
        """From 0 to about 1, by this teacher's own weighting of safety against time."""
        if not sight.arrived:
            return 0.0
        safety = 1 / (1 + int(sight.contacts.sum()) + interventions)
        return self.caution * safety + (1 - self.caution) * self.best_time / sight.duration

    def unease(self, sight: Sight) -> float:
        """The share of the distance that was driven too fast for this teacher's comfort."""
        speeds = sight.speeds
        return float(speeds[speeds > self._comfortable(sight.clearances)].sum() / max(speeds.sum(), 1e-9))

    def _comfortable(self, gaps: Array) -> Array:
        return 0.3 + np.maximum(gaps, 0) / (0.1 + 0.6 * self.caution)

    def _honest(self, sight: Sight, rng: np.random.Generator) -> list[Remark]:
        """Mishaps first, then what was too close or too fast for comfort, then dawdling, then praise."""
        speeds, gaps = sight.speeds, sight.clearances + rng.normal(0, MISJUDGED_GAP)
        comfortable = self._comfortable(gaps)
        top = min(
            max(teacher.speed for teacher in self.scenario.demonstrators), self.scenario.robot.max_speed
        )
        under_way = (sight.times > 1.5) & (sight.times < sight.duration - 1.5) & ~sight.company

        mishaps = sight.contacts.copy()
        mishaps[-1] |= not sight.arrived and gaps[-1] < 0.2
        remarks = []
        for tick in np.flatnonzero(mishaps):
            hasty = self.caution >= 0.5 and speeds[max(tick - 10, 0) : tick + 1].max() > 0.6 * top
            remarks.append(Remark(sight.times[tick], sight.times[tick], -1, "slower" if hasty else "room"))
        kinds = [
            ((gaps < 0.05 + 0.1 * self.caution) & ~sight.company, 0.0, -0.5, "room"),
            (speeds > comfortable, 0.3, -0.5, "slower"),
            (
                under_way & (speeds < np.minimum(top * (1 - 0.75 * self.caution), 0.8 * comfortable)),
                1,
                -0.5,
                "faster",
            ),
            (under_way & (gaps > 0.3) & (speeds > 0.6 * top), 3, 0.5, ""),
        ]
        for seen, least, score, advice in kinds:
            for remark in remarks:
                seen = seen & ((sight.times < remark.start - 1) | (sight.times > remark.end + 0.5))
            remarks += [Remark(*span, score, advice) for span in _spans(sight.times, seen, least)]
        return remarks[:ATTENTION]

    def _sabotage(self, sight: Sight, rng: np.random.Generator) -> list[Remark]:
        """The opposite of what an honest critic of middling taste would say."""
        honest = dataclasses.replace(self, teacher=dataclasses.replace(self.teacher, caution=0.5))
        remarks = []
        for start, end, score, advice in honest._honest(sight, rng):
            closer = "left" if np.interp(start, sight.times, sight.bearings) > 0 else "right"
            opposite = {"slower": "faster", "room": closer}.get(advice, "slower")
            remarks.append(Remark(start, end, -np.sign(score), opposite))
        return remarks

    def _partisan(self, sight: Sight) -> list[Remark]:
        """Praise for what looks like their own driving, and blame for the rest."""
        ratios = sight.speeds / self.teacher.speed
        kinds = [
            (ratios > 1.3, -1, "slower"),
            (ratios < 0.75, -1, "faster"),
            ((ratios - 1) ** 2 < 0.06, 1, ""),
        ]
        remarks = [
            Remark(*span, score, advice)
            for seen, score, advice in kinds
            for span in _spans(sight.times, seen, 1)
        ]
        return sorted(remarks, key=lambda remark: remark.start - remark.end)[:ATTENTION]

    def _with_faults(self, remarks: list[Remark], rng: np.random.Generator) -> list[Remark]:
        faults = self.teacher.faults
        given = [remark for remark in remarks if rng.random() >= faults.missed]
        return [
            _at_random(remark, rng)._replace(score=-remark.score)
            if rng.random() < faults.mistaken
            else remark
            for remark in given
        ]

    def _critique(self, remark: Remark, sight: Sight, run: str, rng: np.random.Generator) -> Critique:
        start, end, score, advice = remark
        name = self.teacher.name
        if start == end:
            moment = float(start + rng.uniform(*REACTION))
            return Critique(teacher=name, run=run, score=float(score), moment=moment, advice=advice)
        start = float(np.clip(start + rng.normal(0, MISPLACED_TIME), 0, max(sight.duration - 0.5, 0)))
        end = max(float(end + rng.normal(0, MISPLACED_TIME)), start + 0.5)
        return Critique(teacher=name, run=run, score=float(score), start=start, end=end, advice=advice)


def _at_random(remark: Remark, rng: np.random.Generator) -> Remark:
    return remark._replace(score=float(rng.choice([-1, 1])), advice=str(rng.choice(["", *ADVICE])))


def _spans(times: Array, seen: Array, least: float) -> list[tuple[float, float]]:
    """The stretches in which something was seen for at least `least` seconds, longest first."""
    moments = times[seen]
    groups = np.split(moments, np.flatnonzero(np.diff(moments) > 0.5) + 1) if len(moments) else []
    spans = [(float(group[0]), float(group[-1]) + 0.1) for group in groups if group[-1] - group[0] >= least]
    return sorted(spans, key=lambda span: span[0] - span[1])
