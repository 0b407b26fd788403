"""What one teacher said about each place in each run, as a table from which any run can be taken back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array

RUNS = 2**24  # more than a file can hold


class Said(NamedTuple):
    """Rows in order of place, and within a place in order of run."""

    places: Array
    """Without repeats."""
    which: Array
    """Each row's position in `places`."""
    lasts: Array
    """Each place's latest row."""
    values: Array

    def later(self, amounts: Array) -> Array:
        """For each row, the sum of the amounts of the later rows at its place."""
        sums = np.cumsum(amounts, axis=0, dtype=float)
        return sums[self.lasts][self.which] - sums


@dataclass
class Remarks:
    """A place is the number of a cell or of a segment."""

    values: Array
    keys: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """Of the rows, in rising order: place times `RUNS`, plus the run's number."""

    @staticmethod
    def none(columns: int) -> Remarks:
        return Remarks(np.zeros((0, columns), np.float32))

    def __len__(self) -> int:
        return len(self.keys)

    def replace(self, run: int, places: Array, values: Array) -> Array:
        """Put these rows, in order of place, where a run's were. Gives the places of both."""
        is_old = self.keys & (RUNS - 1) == run
        old, new = self.keys[is_old], places.astype(np.int64) * RUNS + run
        if len(old):
            self.keys, self.values = self.keys[~is_old], self.values.compress(~is_old, axis=0)
        if len(new):
            at = np.searchsorted(self.keys, new)
            self.keys, self.values = np.insert(self.keys, at, new), np.insert(self.values, at, values, axis=0)
        return np.union1d(old, new) // RUNS

    def about(self, places: Array | None = None) -> Said:
        """The rows of some places, given in rising order, or of all."""
        keys, values = self.keys, self.values
        if places is not None:
            firsts, ends = (np.searchsorted(keys, (places + step) * RUNS) for step in (0, 1))
            counts = ends - firsts
            rows = np.repeat(ends - np.cumsum(counts), counts) + np.arange(counts.sum())
            keys, values = keys[rows], values.take(rows, axis=0)
        at = keys // RUNS
        lasts = np.flatnonzero(np.diff(at, append=at[-1:] + 1))
        return Said(at[lasts], np.repeat(np.arange(len(lasts)), np.diff(lasts, prepend=-1)), lasts, values)
