from types import SimpleNamespace

from ddl_ros.nodes.monitor.run_trace import MOST_POINTS, RunTrace


def at(*pose):
    return SimpleNamespace(pose=pose, driven_by="ana")


def test_a_long_run_keeps_its_whole_length_in_a_bounded_number_of_points():
    trail = RunTrace()
    for step in range(20_000):
        trail.follow(at(step / 10, 0, 0), False)
    assert len(trail.steps) <= MOST_POINTS
    assert (trail.steps[0].x, trail.steps[-1].x > 1990) == (0, True)


def test_a_scrape_is_one_contact_and_without_odometry_there_is_no_trail():
    trail = RunTrace()
    for x, touching in enumerate([False, True, True, False, True]):
        trail.follow(at(x, 0, 0), touching)
    trail.follow(at(), False)
    assert ([contact.x for contact in trail.contacts], len(trail.steps)) == ([1, 4], 5)
