from types import SimpleNamespace

import pytest

from ddl_ros.nodes.monitor.diagnostics import Level, monitor_since, run_health, sensor_health


def lidar(stream, now):
    return sensor_health(stream, now, "/scan", Level.ERROR, lambda: "unplugged")[:2]


def test_a_sensor_is_awaited_then_missed_and_its_rate_forgets_a_gap():
    stream = monitor_since(0)
    assert lidar(stream, 1)[0] == Level.STALE
    assert lidar(stream, 5) == (Level.ERROR, "silent for 5 s: unplugged")
    for tick in range(20):
        stream.heard(5 + tick / 10)
    assert lidar(stream, 7) == (Level.OK, "10.0 Hz")
    assert lidar(stream, 9)[0] == Level.ERROR
    for tick in range(3):
        stream.heard(20 + tick / 5)
    assert lidar(stream, 20.5) == (Level.OK, "5.0 Hz")


@pytest.mark.parametrize(
    ("ending", "silence", "level"),
    [("", 0.1, Level.OK), ("", 2, Level.ERROR), ("goal", 99, Level.OK), ("stuck", 99, Level.WARN)],
)
def test_a_run_is_unwell_if_it_failed_or_its_heartbeat_stopped(ending, silence, level):
    run = SimpleNamespace(
        running=not ending, ending=ending, reason="", number=1, elapsed=1, progress=0, driven_by="ana"
    )
    heartbeat = monitor_since(0)
    heartbeat.heard(0)
    assert run_health(run, heartbeat, silence).level == level
