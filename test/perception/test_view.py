"""One scene gives one view and one perception, whichever lidar looks at it."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ddl_ros.errors import Refusal
from ddl_ros.perception.features import Perception, PerceptionSettings, sector_ranges
from ddl_ros.perception.view import BEARINGS, BIN, BINS, Coverage, Scan, coverage_of, view_of, views_of
from ddl_ros.robot.model import Mount

REACH = 8.0
NO_RETURN = [0.0, math.inf, math.nan, 0.019, 65.533, REACH + 0.01, REACH, -1.0]
seeded = settings(max_examples=150, database=None)


@dataclass(frozen=True)
class Scene:
    """Four walls around the base, each at its own distance, and a pillar. A far wall gives no return."""

    walls: tuple
    turn: float
    pillar: complex

    def ranges(self, origin, angles):
        rays = np.exp(1j * angles)
        ranges = np.full(len(rays), np.inf)
        for side, distance in enumerate(self.walls):
            normal = np.exp(1j * (self.turn + side * math.pi / 2))
            closing, room = (rays / normal).real, distance - (origin / normal).real
            ranges = np.minimum(ranges, np.where(closing > 1e-9, room / closing.clip(1e-9), np.inf))
        centre = (self.pillar - origin) / rays
        hit = (np.abs(centre.imag) < 0.2) & (centre.real > 0)
        return np.minimum(ranges, np.where(hit, centre.real - np.sqrt(np.abs(0.04 - centre.imag**2)), np.inf))


@dataclass(frozen=True)
class Lidar:
    beams: int = 360
    start: float = -math.pi
    clockwise: bool = False
    repeats_first: bool = False
    mount: Mount = Mount()
    no_return: float = math.inf
    span: float = math.tau

    def scan(self, scene):
        step = self.span / self.beams * (-1 if self.clockwise else 1)
        angles = self.start + step * np.arange(self.beams + self.repeats_first)
        bearings = self.mount.yaw + (-angles if self.mount.upside_down else angles)
        ranges = scene.ranges(complex(self.mount.x, self.mount.y), bearings)
        ranges[ranges >= REACH] = self.no_return
        return Scan(
            ranges.astype(np.float32), float(np.float32(self.start)), float(np.float32(step)), 0.1, REACH
        )

    def view(self, scene):
        return view_of(self.scan(scene), self.mount)


def perceive(view):
    perception = Perception(PerceptionSettings(), [Coverage()])
    return perception.vectors(sector_ranges(view, perception.settings.sectors), 0.0, 0.0)


angles = st.floats(-math.pi, math.pi)
distances = st.floats(0.6, 3.0)
pillars = st.builds(lambda r, a: r * np.exp(1j * a), st.floats(1.0, 2.5), angles)
rooms = st.builds(Scene, st.tuples(*[distances] * 4), angles, pillars)
halls = st.builds(Scene, st.tuples(st.just(30.0), distances, distances, distances), angles, pillars)
offsets = st.floats(-0.15, 0.15)
turned = st.builds(Mount, yaw=angles | st.just(math.pi), upside_down=st.booleans())
mounts = turned | st.builds(Mount, x=offsets, y=offsets, yaw=angles, upside_down=st.booleans())


def lidars(mounts):
    return st.builds(
        Lidar,
        beams=st.sampled_from([210, 218, 360, 720, 1080]) | st.integers(180, 2000),
        start=st.sampled_from([0.0, -math.pi, math.pi]) | angles,
        clockwise=st.booleans(),
        repeats_first=st.booleans(),
        mount=mounts,
        no_return=st.sampled_from(NO_RETURN),
    )


@seeded
@given(rooms | halls, lidars(turned))
def test_each_bin_holds_a_range_that_the_scene_has_in_that_direction(scene, lidar):
    half_width = 0.51 * max(BIN, math.tau / lidar.beams)
    around = np.array([scene.ranges(0j, BEARINGS + half_width * side) for side in np.linspace(-1, 1, 21)])
    view = lidar.view(scene)
    seen = np.isfinite(view)
    assert seen[around.max(axis=0) < REACH].all()
    assert (view[seen] >= 0.98 * around.min(axis=0)[seen]).all()
    assert (view[seen] <= 1.02 * around.max(axis=0)[seen]).all()


@seeded
@given(rooms, lidars(mounts))
def test_one_scene_gives_one_view_wherever_the_lidar_is_mounted(scene, lidar):
    """Apart from the pillar's edges and its shadow, which depend on where one looks from."""
    truth, view = scene.ranges(0j, BEARINGS), lidar.view(scene)
    assert not np.isinf(view).any()
    assert np.isnan(view).mean() < 0.02
    assert (np.abs(np.log(view / truth)) < 0.08).mean() > 0.93


@seeded
@given(rooms | halls, lidars(mounts))
def test_one_scene_gives_one_perception_across_beams_angles_direction_and_mounting(scene, lidar):
    scene = replace(scene, pillar=100)
    assert np.linalg.norm(perceive(lidar.view(scene)) - perceive(Lidar(beams=1440).view(scene))) < 0.05


@seeded
@given(rooms | halls, lidars(turned))
def test_an_edge_moves_a_perception_only_as_far_as_the_beams_are_apart(scene, lidar):
    """An edge that lies within a beam of a sector's border can fall on either side of it."""
    truths = np.array([scene.ranges(0j, BEARINGS + shift * BIN) for shift in np.linspace(-1.1, 1.1, 23)])
    perceived = perceive(lidar.view(scene))
    assert (perceive(truths.min(axis=0)) - 0.002 <= perceived).all()
    assert (perceived <= perceive(truths.max(axis=0)) + 0.002).all()


@seeded
@given(halls, lidars(mounts), st.sampled_from(NO_RETURN))
def test_every_coding_of_no_return_gives_the_same_returns_and_perception(scene, lidar, code):
    one, other = lidar.view(scene), replace(lidar, no_return=code).view(scene)
    np.testing.assert_array_equal(
        np.where(np.isnan(one), np.inf, one), np.where(np.isnan(other), np.inf, other)
    )
    np.testing.assert_array_equal(perceive(one), perceive(other))
    assert np.isfinite(perceive(other)).all()
    assert np.nanmin(other) > 0.5


@seeded
@given(rooms, st.sampled_from([360, 720, 1080, 1440]), st.sampled_from([0.0, math.pi]), st.booleans())
def test_the_same_beams_in_another_order_give_the_very_same_view(scene, beams, start, clockwise):
    reordered = Lidar(beams, start, clockwise, repeats_first=True)
    np.testing.assert_allclose(reordered.view(scene), Lidar(beams).view(scene), rtol=1e-5)


@seeded
@given(st.lists(st.tuples(halls, lidars(turned)), min_size=2, max_size=5), mounts)
def test_a_batch_of_unlike_scans_gives_the_views_of_each_alone(looks, mount):
    scans = [lidar.scan(scene) for scene, lidar in looks]
    np.testing.assert_array_equal(views_of(scans, mount), [view_of(scan, mount) for scan in scans])


@seeded
@given(rooms, lidars(turned), st.floats(1.5, 5.0))
def test_a_lidar_with_a_narrow_span_is_blind_exactly_where_it_has_no_coverage(scene, lidar, span):
    lidar = replace(lidar, span=span)
    coverage = coverage_of(lidar.scan(scene), lidar.mount)
    assert abs(coverage.count - span / BIN) <= 2
    np.testing.assert_array_equal(np.isfinite(lidar.view(scene)), coverage.bins)


@pytest.mark.parametrize("code", [0.0, math.nan, 0.019])
def test_a_sector_of_error_codes_is_blind_rather_than_free(code):
    ranges = np.full(360, 2.0)
    ranges[170:190] = code
    view = view_of(Scan(ranges, -math.pi, BIN, 0.0, 10.0), Mount())
    assert np.flatnonzero(np.isnan(view)).tolist() == list(range(170, 190))


def test_something_too_close_to_measure_is_an_obstacle_at_the_least_range():
    view = view_of(Scan(np.full(360, -np.inf), 0.0, BIN, 0.12, 3.5), Mount())
    np.testing.assert_allclose(view, np.full(BINS, 0.12))


@pytest.mark.parametrize("beam", [0, 500, 1080])
def test_a_thin_obstacle_in_any_one_beam_is_kept(beam):
    ranges = np.full(1081, 5.0)
    ranges[beam] = 0.5
    assert view_of(Scan(ranges, -math.pi, math.tau / 1080, 0.1, 10.0), Mount()).min() == 0.5


@pytest.mark.parametrize(
    "flaw",
    [
        {"ranges": np.ones(0)},
        {"angle_increment": 0.0},
        {"angle_increment": 1.0},
        {"angle_min": math.nan},
        {"range_max": 0.0},
        {"range_min": math.nan},
    ],
)
def test_a_malformed_scan_is_refused(flaw):
    with pytest.raises(Refusal, match="a scan"):
        replace(Scan(np.ones(360), 0.0, BIN, 0.1, 10.0), **flaw)
