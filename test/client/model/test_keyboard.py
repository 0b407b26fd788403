import math

import pytest

from ddl_ros.client.model.keyboard import Keyboard
from ddl_ros.robot.model import Robot


def test_it_is_silent_while_idle_and_sends_one_zero_on_release():
    keyboard = Keyboard((sent := []).append)
    keyboard.repeat()
    keyboard.release_all()
    assert not sent
    keyboard.press("forward")
    keyboard.repeat()
    keyboard.release("forward")
    keyboard.repeat()
    assert sent == [(0.3, 0, 0), (0.3, 0, 0), (0, 0, 0)]


def test_keys_combine_and_keep_within_the_robots_limits():
    keyboard = Keyboard(lambda _: None)
    keyboard.robot, keyboard.wanted_speed = Robot(max_speed=0.22, max_turn=0.5, holonomic=True), 9
    for key in ("forward", "right", "step left"):
        keyboard.press(key)
    forward, left, turn = keyboard.command
    assert (math.hypot(forward, left), left, turn) == pytest.approx((0.22, forward, -0.5))


def test_a_differential_base_is_never_told_to_step_sideways():
    Keyboard((sent := []).append).press("step left")
    assert not sent
