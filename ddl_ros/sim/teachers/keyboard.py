"""A scripted teacher at teleop_twist_keyboard: each key is full on, and holds until the next."""

from __future__ import annotations

import cmath
import math

import numpy as np

from ddl_ros.robot.kinematics import STOP, Twist2D

TURN_RATE = 1.0  # rad/s; teleop_twist_keyboard's default
NOTICED, STRAIGHT = 0.2, 0.06  # rad off the aim at which a turn is begun, and at which it is let go
SHARP = 0.7  # rad, beyond which even those who steer on the move stop to turn
JUDGEMENT = 0.3  # spread of these thresholds from turn to turn, as a share
PAUSE = (0.5, 4.0)  # s
FUMBLE = (0.25, 0.5)  # m driven on past a corner before backing up
CORNER = 0.4  # rad


class ScriptedKeys:
    """With `stops_to_turn`, the keys for driving and turning at once are never used."""

    def __init__(
        self, stops_to_turn: bool, pauses: float, overshoots: float, max_turn: float, rng: np.random.Generator
    ) -> None:
        self._sharp, self._pauses, self._overshoots = 0.0 if stops_to_turn else SHARP, pauses, overshoots
        self._turn_rate, self._rng = min(TURN_RATE, max_turn), rng
        self._turning, self._noticed, self._pivoting = 0.0, NOTICED, False
        self._pressed = 0.0
        self._script: list[tuple[float, Twist2D]] = []
        """What is left of a mistake: until when, and what is held."""
        self._cornering = False

    def press(self, time: float, aim: complex, speed: float, room: float) -> Twist2D:
        """`aim` is in the base frame, and `room` is how far the way straight ahead is free."""
        bearing, elapsed, self._pressed = cmath.phase(aim), time - self._pressed, time
        self._script = [(until, held) for until, held in self._script if until > time]
        if self._script:
            return self._script[0][1]
        if self._rng.random() < self._pauses * elapsed:
            self._script = [(time + self._rng.uniform(*PAUSE), STOP)]
            return STOP
        if abs(bearing) > CORNER and not self._cornering and self._rng.random() < self._overshoots:
            self._overshoot(time, speed, room)
        self._cornering = abs(bearing) > (STRAIGHT if self._cornering else CORNER)

        if self._turning and bearing * self._turning < STRAIGHT:
            self._turning, self._pivoting = 0.0, False
            self._noticed = NOTICED * (1 + JUDGEMENT * self._rng.uniform(-1, 1))
        elif not self._turning and abs(bearing) > self._noticed:
            self._turning = math.copysign(1, bearing)
        self._pivoting |= bool(self._turning) and abs(bearing) > self._sharp
        return Twist2D(0.0 if self._pivoting else speed, 0.0, self._turning * self._turn_rate)

    def _overshoot(self, time: float, speed: float, room: float) -> None:
        far = self._rng.uniform(*FUMBLE)
        if room > far + speed:
            for seconds, forward in ((far / speed, speed), (0.8, 0), (far / speed + 0.3, -speed), (0.6, 0)):
                self._script.append((time := time + seconds, Twist2D(forward)))
