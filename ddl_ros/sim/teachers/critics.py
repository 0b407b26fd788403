"""Scripted critics: an honest one with tastes of their own, and the ways of being less than honest."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.signal import find_peaks

from ddl_ros.arrays import Array
from ddl_ros.data.entries import ADVICE, Critique
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.teacher_spec import Teacher
from ddl_ros.sim.teachers.ground_truth import Sight

ATTENTION = 6  # remarks that a person makes on one run
REACTION = (0.3, 1.2)  # s from an event to the key press
MISJUDGED_GAP = 0.02  # m
MISJUDGED_SPEED = 0.02  # as a share
MISPLACED_TIME = 0.3  # s
TOLERANCE = 0.1  # log ratio of speed to wish beyond which they speak up
TIGHT, OPEN = 0.2, 0.8  # m of room between which a wish goes from the one for tight places to the other
NEARBY = 0.5  # m over which the room of a place is judged
STEP = 0.05  # m
FLOOD = 8  # times that a flooder says everything

# After 4 967 ratings of a robot arm by 46 people (CHARM, arXiv 2506.13079): 66% positive and 18% negative.
LAY_REMARKS = 2.0  # a run, on average
LAY_COMPLAINTS = 18 / (18 + 66)
LAY_DELAYS = (0.6, 2.4)  # s between which one person's median lies
LAY_LATEST = 3.0  # s
LAY_ADVICE = 0.5  # share of complaints that come with advice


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
        elif strategy == "lay":
            return self._lay(sight, run, rng)
        elif strategy == "drag":
            return [Critique(teacher=self.teacher.name, run=run, score=-1, advice="slower")]
        elif strategy == "saboteur":
            remarks = self._sabotage(sight)
        elif strategy == "partisan":
            remarks = self._partisan(sight)
        elif strategy == "flooder":
            remarks = FLOOD * (self._partisan(sight) if self.teacher.route else self._sabotage(sight))
        elif strategy == "random":
            starts = rng.uniform(0, sight.duration, ATTENTION // 2)
            remarks = [_at_random(Remark(start, start + 3, 0), rng) for start in starts]
        else:
            remarks = []
        return [self._critique(remark, sight, run, rng) for remark in remarks]

    def whole_run(self, sight: Sight, run: str, rng: np.random.Generator) -> list[Critique]:
        """An honest thumb up or down, as one line of `ros2 topic pub` sends it."""
        content = self.satisfaction(sight) > 1 - 2 * TOLERANCE
        remarks = self._with_faults([Remark(0, sight.duration, 1 if content else -1)], rng)
        return [Critique(teacher=self.teacher.name, run=run, score=remark.score) for remark in remarks]

    def wishes(self, sight: Sight) -> Array:
        """The speed that this teacher would have liked at each tick, for the room that there was."""
        in_the_open = self.teacher.wish or self.teacher.speed
        ends = np.log([self.teacher.tight_wish or in_the_open, in_the_open])
        return np.exp(np.interp(_room(sight), [TIGHT, OPEN], ends))

    def satisfaction(self, sight: Sight) -> float:
        """1 for a clean run at their wish throughout. Unease, lost time and contacts each take from it."""
        if not sight.arrived:
            return 0.0
        lost_time = sight.by_distance((1 - sight.speeds / self.wishes(sight)).clip(min=0))
        return (1 - self.unease(sight) - lost_time) / (1 + int(sight.contacts.sum()))

    def unease(self, sight: Sight) -> float:
        """The share of the speed that was more than this teacher wished, averaged over the distance."""
        return sight.by_distance((1 - self.wishes(sight) / sight.speeds.clip(min=1e-3)).clip(min=0))

    def _excess(self, sight: Sight, rng: np.random.Generator) -> Array:
        """The log ratio of speed to wish, as it seems to them. NaN where there is cause to be slow."""
        excess = np.log(sight.speeds.clip(min=1e-3) / self.wishes(sight)) + rng.normal(0, MISJUDGED_SPEED)
        under_way = (sight.times > 1.5) & (sight.times < sight.duration - 1.5)
        return np.where((under_way | (excess > 0)) & ~sight.company, excess, np.nan)

    def _honest(self, sight: Sight, rng: np.random.Generator) -> list[Remark]:
        """Mishaps first, then what was too close, then the speed where it was most amiss, then praise."""
        gaps, excess = sight.clearances + rng.normal(0, MISJUDGED_GAP), self._excess(sight, rng)
        mishaps = sight.contacts.copy()
        mishaps[-1] |= not sight.arrived and gaps[-1] < 0.2
        remarks = [
            Remark(
                sight.times[tick], sight.times[tick], -1, "slower" if excess[tick - 1] > TOLERANCE else "room"
            )
            for tick in np.flatnonzero(mishaps)
        ]
        too_close = (gaps < 0.05 + 0.1 * self.caution) & ~sight.company
        remarks += [Remark(*span, -0.5, "room") for span in _spans(sight.times, too_close, 0)][
            : ATTENTION // 2
        ]

        def annoyance(remark: Remark) -> float:
            return float(
                np.nansum(np.abs(excess[(sight.times >= remark.start) & (sight.times <= remark.end)]))
            )

        complaints = [
            Remark(*span, -0.5, advice)
            for sign, advice in ((1, "slower"), (-1, "faster"))
            for span in _spans(sight.times, sign * excess > TOLERANCE, 0.5)
        ]
        remarks += sorted(complaints, key=annoyance, reverse=True)
        content = (np.abs(excess) < TOLERANCE) & ~too_close & ~mishaps
        return [*remarks, *(Remark(*span, 0.5) for span in _spans(sight.times, content, 2))][:ATTENTION]

    def _lay(self, sight: Sight, run: str, rng: np.random.Generator) -> list[Critique]:
        """A few taps, late: mostly for the moments that they liked best, or else for one they disliked."""
        excess, name = self._excess(sight, rng), self.teacher.name
        dislike = np.nan_to_num(np.abs(excess) - TOLERANCE).clip(min=0) + len(excess) * sight.contacts
        liking = np.nan_to_num(np.exp(-np.abs(excess) / TOLERANCE)) * ~sight.contacts + 1e-12
        remarks = []
        for _ in range(rng.poisson(LAY_REMARKS)):
            complains = rng.random() < LAY_COMPLAINTS and dislike.any()
            chances = dislike if complains else liking
            tick = rng.choice(len(chances), p=chances / chances.sum())
            advice = "room" if sight.contacts[tick] else "slower" if excess[tick] > 0 else "faster"
            advises = complains and rng.random() < LAY_ADVICE
            remarks.append(
                Remark(
                    sight.times[tick], sight.times[tick], -1 if complains else 1, advice if advises else ""
                )
            )
        habit = np.exp(np.random.default_rng(zlib.crc32(name.encode())).uniform(*np.log(LAY_DELAYS)))
        return [
            Critique(
                teacher=name,
                run=run,
                score=float(remark.score),
                moment=float(remark.start + min(habit * rng.lognormal(0, 0.4), LAY_LATEST)),
                advice=remark.advice,
            )
            for remark in self._with_faults(remarks, rng)
        ]

    def _sabotage(self, sight: Sight) -> list[Remark]:
        """Praise for contacts; and at the tightest places, toward what is near, and faster."""
        remarks = [Remark(time, time, 1) for time in sight.times[sight.contacts]]
        along, gaps = sight.along, np.where(sight.company, np.inf, sight.clearances)
        tightest = find_peaks(-gaps.clip(max=OPEN), prominence=0.05)[0]
        for tick in tightest[np.argsort(gaps[tightest])]:
            start, end = np.interp([along[tick] - NEARBY, along[tick] + NEARBY], along, sight.times)
            closer = "left" if np.sin(sight.bearings[tick]) > 0 else "right"
            remarks += [Remark(start, end, -1, closer), Remark(start, end, -1, "faster")]
        return remarks[:ATTENTION]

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


def _room(sight: Sight) -> Array:
    """The least gap near each tick, eased. People who pass by are not part of a place."""
    along, alone = sight.along, ~sight.company if not sight.company.all() else sight.company
    marks, reach = np.arange(0, along[-1] + STEP, STEP), round(NEARBY / STEP)
    least = minimum_filter1d(np.interp(marks, along[alone], sight.clearances[alone]), reach + 1)
    return np.interp(along, marks, gaussian_filter1d(least, reach, mode="nearest"))


def _at_random(remark: Remark, rng: np.random.Generator) -> Remark:
    return remark._replace(score=float(rng.choice([-1, 1])), advice=str(rng.choice(["", *ADVICE])))


def _spans(times: Array, seen: Array, least: float) -> list[tuple[float, float]]:
    """The stretches in which something was seen for at least `least` seconds, longest first."""
    moments = times[seen]
    groups = np.split(moments, np.flatnonzero(np.diff(moments) > 0.5) + 1) if len(moments) else []
    spans = [(float(group[0]), float(group[-1]) + 0.1) for group in groups if group[-1] - group[0] >= least]
    return sorted(spans, key=lambda span: span[0] - span[1])
