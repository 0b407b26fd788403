"""A past run or demonstration, laid out in the plane so that any moment of it can be shown."""

from __future__ import annotations

import numpy as np

from ddl_ros.client.model.scene import Ground, Scene, pieces_of, returns_of, thinned
from ddl_ros.data.entries import Demonstration
from ddl_ros.localisation.sketch import Path, path_of
from ddl_ros.perception.view import Coverage
from ddl_ros.runtime.replays import Replay

Stretch = tuple[float, float]


class Playback:
    """Making one matches its scans with each other, which is too slow for the window's thread."""

    def __init__(self, replay: Replay) -> None:
        self.replay, times = replay, replay.times
        self.duration = float(times[-1])
        self.speeds = np.hypot(replay.velocities[:, 0], replay.velocities[:, 1])
        path = Path(times[:1], np.zeros(1, complex), np.zeros(1), replay.views[:1].astype(np.float32))
        if len(times) > 1 and replay.velocities.any():
            drive = Demonstration(
                teacher="any",
                times=times,
                views=replay.views,
                commands=replay.velocities,
                coverage=Coverage(),
            )
            path = path_of(drive, times)
        self.positions, self._headings = path.at(times), np.interp(times, path.progress, path.headings)
        self.ground = Ground(thinned(path.walls()), path.at(replay.contacts))
        self._pieces = pieces_of(self.positions, replay.drivers, replay.teachers)

    def tick_at(self, time: float) -> int:
        return max(0, int(np.searchsorted(self.replay.times, time, side="right")) - 1)

    def scene(self, time: float, stretch: Stretch | None = None) -> Scene:
        tick = self.tick_at(time)
        position, heading = complex(self.positions[tick]), float(self._headings[tick])
        chosen = slice(self.tick_at(stretch[0]), self.tick_at(stretch[1]) + 1) if stretch else slice(0)
        scan = returns_of(self.replay.views[tick], position, heading)
        return Scene(self.ground, self._pieces, position, heading, scan, self.positions[chosen])
