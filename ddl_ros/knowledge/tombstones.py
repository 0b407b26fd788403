"""What stands in the history where a forgotten teacher's demonstration or critique was."""

from __future__ import annotations

import numpy as np

from ddl_ros.data.entries import FORGOTTEN, Critique, Erased
from ddl_ros.learning.history import History
from ddl_ros.perception.view import BINS, Coverage
from ddl_ros.policy.pairs import Pairs, Source


def hold_place(entry: Erased, history: History, parts: list[Pairs]) -> int:
    """Add a blank that is set aside for good, and give its number.

    Blank pairs have no scans, and never drive. They have a place and a speed, so that the runs that were
    driven on them are still evidence for other teachers' verdicts.
    """
    if entry.driven is None:
        history.critiques.append(Critique(id=entry.id, teacher=FORGOTTEN, run="", score=0))
        history.numbers[entry.id] = len(history.critiques)
        return len(history.critiques)
    first, count = sum(map(len, parts)), len(entry.driven)
    blank = parts[0].blank(count)
    blank.progress[:], blank.speeds[:] = entry.driven.T
    parts.append(blank)
    history.demonstrations.append(
        Source(entry.id, FORGOTTEN, first, count, 0.0, Coverage(), 0, False, np.zeros(BINS), aside=True)
    )
    history.numbers[entry.id] = len(history.demonstrations)
    return len(history.demonstrations)
