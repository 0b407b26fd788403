import numpy as np
import pytest
from hallway import view_from

from ddl_ros.perception.scan_matching import COARSE_TO_FINE, Offset, contour_of, lines_of, refine
from ddl_ros.perception.view import BEARINGS


def offset_of(view, taught, guess=None):
    return refine(guess or Offset(), contour_of(view), lines_of(contour_of(taught)), COARSE_TO_FINE)


@pytest.mark.parametrize("pose", [(0, 0, 0), (0.1, -0.2, 0.15), (-0.2, 0.3, -0.25)])
def test_the_robots_pose_is_found_from_two_views(pose):
    offset = offset_of(view_from(2 + pose[0], *pose[1:]), view_from(2))

    assert (offset.position.real, offset.position.imag, offset.heading) == pytest.approx(pose, abs=0.02)
    assert offset.fit > 0.9


def test_a_passer_by_does_not_move_the_estimate():
    view = view_from(2, 0.1)
    view[200:250] = 0.5

    offset = offset_of(view, view_from(2))

    assert offset.position == pytest.approx(0.1j, abs=0.02)


def test_what_a_bare_corridor_leaves_open_stays_as_guessed():
    def corridor(y):
        with np.errstate(divide="ignore"):
            ranges = np.where(BEARINGS > 0, 1 - y, 1 + y) / np.abs(np.sin(BEARINGS))
        return np.where(ranges < 4, ranges, np.inf)

    offset = offset_of(corridor(0.2), corridor(0), guess=Offset(0.3))

    assert offset.position == pytest.approx(0.3 + 0.2j, abs=0.01)


def test_a_view_without_returns_leaves_the_guess_alone():
    assert offset_of(np.full(360, np.inf), view_from(2), guess=Offset(0.1j, 0.2))[:2] == (0.1j, 0.2)
