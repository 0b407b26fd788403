import numpy as np
import pytest

from ddl_ros.recording.time_sync import undelayed

TAKEN = 100 + np.arange(600) / 10


def backlog(start, end):
    """Arrivals when the link holds everything back from `start` to `end`."""
    return np.where((start <= TAKEN) & (end > TAKEN), end, TAKEN)


@pytest.mark.parametrize("offset", [0, 80, -99, 1.7e9])
@pytest.mark.parametrize("stall", [(110, 112), (110, 139), (90, 103)])
def test_a_backlog_is_undone_whatever_the_stamps_offset(offset, stall):
    np.testing.assert_allclose(undelayed(backlog(*stall), TAKEN + offset), TAKEN, atol=0.051)


@pytest.mark.parametrize(
    "stamps",
    [
        pytest.param(0 * TAKEN, id="zero"),
        pytest.param(0 * TAKEN + 5, id="frozen"),
        pytest.param(np.floor(TAKEN), id="whole seconds"),
        pytest.param(0.3 * TAKEN, id="slow simulation"),
        pytest.param(0.95 * TAKEN, id="nearly real time"),
        pytest.param(5 * TAKEN, id="fast simulation"),
        pytest.param(2 * TAKEN + 3 * np.sin(TAKEN / 4), id="uneven simulation"),
        pytest.param(TAKEN + 50 * (TAKEN > 130), id="set forward"),
        pytest.param(TAKEN - 30 * (TAKEN > 130), id="set back"),
        pytest.param(TAKEN + 1e6 * (np.arange(600) % 200 == 50), id="wild stamps"),
    ],
)
def test_stamps_that_reveal_no_delay_leave_the_arrivals_alone(stamps):
    np.testing.assert_array_equal(undelayed(TAKEN, stamps), TAKEN)


def test_jitter_stays_because_the_teacher_answers_the_arrival():
    arrivals = TAKEN + np.random.default_rng(0).uniform(0, 0.09, len(TAKEN))
    np.testing.assert_array_equal(undelayed(arrivals, TAKEN), arrivals)
