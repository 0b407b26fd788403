"""A past run along its time: scrub on the ruler, and drag across the plot to select a stretch."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.playback import Playback
from ddl_ros.client.model.scene import pieces_of
from ddl_ros.runtime.history_rows import CritiqueRow
from ddl_ros.ui.panel.widgets.canvas import Brush, Canvas, round_step
from ddl_ros.ui.panel.widgets.qt import Qt
from ddl_ros.ui.panel.widgets.style import ACCENT, DESK, INK, LINE, SELECTION, WARNING

LEFT, RIGHT = 66, 14  # px beside the plot
RULER, FLOOR, MISHAPS, PRAISE, BLAME, HEIGHT = 24, 74, 85, 103, 122, 133  # px from the top
LANES = (-2.5, 2.5, -7, 7)  # px by which each teacher's critiques are set off from the others'
MOST_VOTES = 200
KEY_STEP = 0.5  # s


class Timeline(Canvas):
    def __init__(self, session: ClientSession) -> None:
        super().__init__()
        self._situation, self._review = session.situation, session.review
        self._anchor: float | None = None
        self.setFixedHeight(HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Timeline. Left and right scrub, and with Shift they select")

    def refresh(self) -> None:
        review = self._review
        self.update_for(review.playback, review.cursor, review.stretch, self._situation.logbook.version)

    def x_of(self, time: Any) -> Any:
        return LEFT + time * self._pixels_a_second()

    def draw(self, brush: Brush) -> None:
        review, right = self._review, self.width() - RIGHT
        if not (playback := review.playback):
            return
        brush.box(LEFT, RULER, right, HEIGHT, DESK)
        if review.stretch:
            brush.box(self.x_of(review.stretch[0]), RULER, self.x_of(review.stretch[1]), HEIGHT, SELECTION)
        for time in np.arange(0, playback.duration, round_step(50 / self._pixels_a_second())):
            brush.line([complex(self.x_of(time), RULER - 4), complex(self.x_of(time), HEIGHT)], LINE)
            brush.text(complex(self.x_of(time), 8), f"{time:g} s", anchor=0.5)
        self._draw_speed(brush, playback)
        if review.run:
            self._draw_mishaps(brush, playback)
            self._draw_votes(brush, playback)
        top = complex(self.x_of(review.cursor), RULER)
        brush.line([top, complex(top.real, HEIGHT)], INK, 1.5)
        brush.shape([top + 2j, top - 7 - 9j, top + 7 - 9j], ACCENT)

    def mousePressEvent(self, event: Any) -> None:
        self._anchor = self._time_at(event) if event.pos().y() > RULER else None
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: Any) -> None:
        self._move_to(self._time_at(event))

    def keyPressEvent(self, event: Any) -> None:
        review, steps = self._review, {Qt.Key.Key_Left: -KEY_STEP, Qt.Key.Key_Right: KEY_STEP}
        if event.key() not in steps:
            super().keyPressEvent(event)
            return
        if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._anchor = None
        elif self._anchor is None or not review.stretch:
            self._anchor = review.cursor
        self._move_to(review.cursor + steps[event.key()])

    def _move_to(self, time: float) -> None:
        self._review.scrub(time)
        if self._anchor is not None:
            self._review.select((self._anchor, time))

    def _time_at(self, event: Any) -> float:
        return float(event.pos().x() - LEFT) / self._pixels_a_second()

    def _pixels_a_second(self) -> float:
        playback = self._review.playback
        return float(self.width() - LEFT - RIGHT) / max(playback.duration if playback else 0, 0.1)

    def _draw_speed(self, brush: Brush, playback: Playback) -> None:
        replay, top = playback.replay, max(float(playback.speeds.max()), 0.01)
        floor = FLOOR if self._review.run else HEIGHT
        points: Array = self.x_of(replay.times) + 1j * (floor - (floor - RULER - 6) * playback.speeds / top)
        for teacher, piece in pieces_of(points, replay.drivers, replay.teachers):
            feet = [complex(piece[-1].real, floor), complex(piece[0].real, floor)]
            brush.shape([*piece, *feet], self._situation.colour(teacher))
        brush.text(complex(LEFT - 8, 44), "Speed", anchor=1)
        speed = playback.speeds[playback.tick_at(self._review.cursor)]
        brush.text(complex(LEFT - 8, 60), f"{speed:.2f} m/s", INK, anchor=1)

    def _draw_mishaps(self, brush: Brush, playback: Playback) -> None:
        brush.text(complex(LEFT - 8, MISHAPS), "Trouble", anchor=1)
        for time in playback.replay.interventions:
            at = complex(self.x_of(time), MISHAPS)
            brush.shape([at - 5j, at + 5 + 4j, at - 5 + 4j], WARNING)
        for time in playback.replay.contacts:
            brush.cross(complex(self.x_of(time), MISHAPS))

    def _draw_votes(self, brush: Brush, playback: Playback) -> None:
        brush.text(complex(LEFT - 8, PRAISE), "Liked", anchor=1)
        brush.text(complex(LEFT - 8, BLAME), "Disliked", anchor=1)
        logbook = self._situation.logbook
        lanes = dict(zip(self._situation.teachers, itertools.cycle(LANES)))
        run = logbook.runs.get(self._review.run)
        for critique in logbook.critiques_of(run.id)[-MOST_VOTES:] if run else ():
            y = (PRAISE if critique.score > 0 else BLAME) + lanes.get(critique.teacher, 0)
            ends = [complex(self.x_of(time), y) for time in _span(critique, playback)]
            brush.line(ends, self._situation.colour(critique.teacher), 3.5)


def _span(critique: CritiqueRow, playback: Playback) -> tuple[float, float]:
    end = min(critique.moment or critique.end or playback.duration, playback.duration)
    start = end - playback.replay.reaction_time if critique.moment else critique.start or 0.0
    return min(max(start, 0.0), end), end
