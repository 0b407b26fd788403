from ddl_ros.client.model.problems import DRIVING_NODES, LOSSES, Sighting, problems_of


def test_nothing_is_called_missing_before_discovery_has_had_its_time():
    assert problems_of(Sighting()) == []
    [problem] = problems_of(Sighting(settled=True, place="ROS domain 3"))
    assert "No session was found (looked in ROS domain 3)" in problem


def test_each_missing_node_and_sensor_is_named_with_what_is_lost():
    nodes = frozenset(LOSSES) - {"critique_server"}
    assert problems_of(Sighting(nodes, settled=True, lidar="nobody publishes on /scan")) == [
        "Critiques cannot be given: critique_server is not running.",
        "The robot cannot see: nobody publishes on /scan. Is its lidar on?",
    ]


def test_a_robot_that_only_drives_misses_no_teaching_node():
    [problem] = problems_of(Sighting(frozenset(DRIVING_NODES), settled=True, teaching=False))
    assert "drive only" in problem
