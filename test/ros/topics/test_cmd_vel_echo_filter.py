import itertools

from ddl_ros.ros.topics.cmd_vel_echo_filter import MARK, OwnCommands, is_mark

AHEAD, LEFT = (0.5, 0.0, 0.0), (0.5, 0.0, 1.0)


def test_one_pattern_of_zeros_is_the_mark_and_it_equals_plain_zero():
    assert sum(is_mark(*fields) for fields in itertools.product([0.0, -0.0, -1.0], repeat=3)) == 1
    assert is_mark(*MARK) and not any(MARK)


def test_a_teachers_command_is_not_ours_even_if_it_is_the_same_or_bears_the_mark():
    own = OwnCommands()
    own.sent(AHEAD)
    assert not own.claim(AHEAD, marked=False)
    assert not own.claim(LEFT, marked=True)
    assert own.claim(AHEAD, marked=True)
    assert not own.claim(AHEAD, marked=True)


def test_a_command_of_ours_that_was_lost_is_not_claimed_later():
    own = OwnCommands()
    own.sent(AHEAD)
    own.sent(LEFT)
    assert own.claim(LEFT, marked=True)
    assert not own.claim(AHEAD, marked=True)
