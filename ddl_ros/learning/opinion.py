"""All that one teacher has said, and what follows from it: their wishes, and their votes on the ways."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.settings import Settings
from ddl_ros.learning.credit.assignment import Marks
from ddl_ros.learning.remarks import Remarks
from ddl_ros.learning.reputation.run_profile import RunProfile
from ddl_ros.learning.wishes.belief import SpeedBelief
from ddl_ros.learning.wishes.compromise import Wishes
from ddl_ros.learning.wishes.demonstrated import Demonstrated

FADE = 0.7  # share of a vote that is left when its teacher votes on the segment again
SPILL = (0.75, 0.5, 0.25)  # how much a remark on speed holds in the next cells, to either side


@dataclass
class Opinion:
    speed: SpeedBelief = field(default_factory=SpeedBelief)
    offsets: Remarks = field(default_factory=lambda: Remarks.none(1))
    """By cell: the offset that they asked for. Their latest word stands."""
    scores: Remarks = field(default_factory=lambda: Remarks.none(1))
    """By segment."""

    def __bool__(self) -> bool:
        return any((self.speed.remarks, self.offsets, self.scores))

    def replace(self, run: int, marks: Marks, profile: RunProfile, settings: Settings) -> None:
        """These marks are now all that they say about the run with this number."""
        cells, segments = profile.cells, profile.segments
        speed = _spilled(cells.numbers, cells.most(marks.speed))
        said = speed.any(axis=1)
        self.speed.replace(run, cells.numbers[said], speed[said], profile.table["seen"][said], settings)

        steps = cells.mean(marks.steps * profile.headings)
        said = steps != 0
        self.offsets.replace(run, cells.numbers[said], (profile.table["offset"] + steps)[said, None])

        blame = segments.least(marks.scores)
        scores = np.where(blame < 0, blame, segments.most(marks.scores))
        self.scores.replace(run, segments.numbers[scores != 0], scores[scores != 0, None])

    def votes(self) -> tuple[Array, Array]:
        """The segments that they praised or blamed, and their vote on each."""
        said = self.scores.about()
        later = said.lasts[said.which] - np.arange(len(said.which))
        return said.places, np.bincount(said.which, said.values[:, 0] * FADE**later)

    def wishes(self, teacher: str, shown: Demonstrated, settings: Settings) -> Wishes:
        driven, speeds = shown.speeds.get(teacher, (np.zeros(0, int), np.zeros(0)))
        spoken = shown.grid.rows_of(self.speed.cells)
        rows = np.union1d(driven, spoken)
        driven, spoken = np.searchsorted(rows, driven), np.searchsorted(rows, spoken)
        guesses, leanings = np.nan_to_num(shown.typical[rows]), np.zeros((len(rows), 2))
        leanings[spoken] = self.speed.leanings
        guesses[driven], leanings[driven] = speeds, 1
        quartiles = self.speed.quartiles(spoken, guesses, shown.groups[rows], shown.sizes, settings)
        asked = self.offsets.about()
        return Wishes(
            rows, quartiles, leanings, shown.grid.rows_of(asked.places), asked.values[asked.lasts, 0]
        )


def _spilled(cells: Array, marks: Array) -> Array:
    """Nobody times a remark to a cell, and the speed should change smoothly."""
    spilled = marks.copy()
    for step, share in enumerate(SPILL, 1):
        near = share * (cells[step:] - cells[:-step] == step)[:, None]
        spilled[step:] = np.maximum(spilled[step:], near * marks[:-step])
        spilled[:-step] = np.maximum(spilled[:-step], near * marks[step:])
    return spilled
