from ddl_ros.runtime.settings.topic_settings import Topics
from ddl_ros.runtime.topic_matching import (
    STAMPED,
    TWIST,
    Endpoint,
    command_type,
    forced_types,
    mismatch,
    silence_of,
)

BASE, KEYS, ECHO = Endpoint("base", STAMPED), Endpoint("keys", TWIST), Endpoint("_ros2cli_7", TWIST)


def test_the_first_group_decides_the_type_and_command_line_tools_come_last():
    assert command_type([BASE], [KEYS]) == STAMPED
    assert command_type([], [KEYS]) == command_type([ECHO], []) == TWIST
    assert command_type([ECHO, ECHO, BASE]) == command_type([ECHO], [BASE]) == STAMPED
    assert command_type([Endpoint("car", "ackermann_msgs/msg/AckermannDrive")]) is None


def test_either_setting_fixes_the_type_of_a_shared_topic():
    assert forced_types(Topics(teleop_type="stamped"), shared=True) == (STAMPED, STAMPED)
    assert forced_types(Topics(teleop_type="stamped"), shared=False) == (None, STAMPED)


def test_a_teleop_that_the_base_cannot_hear_is_told_how_to_change():
    assert "stamped:=true" in mismatch("/cmd_vel", [BASE], [KEYS])
    assert mismatch("/cmd_vel", [BASE], [Endpoint("keys", STAMPED)]) == ""


def test_a_silent_topic_is_absent_or_of_another_type_or_just_silent():
    graph = {"/a": ["Cloud"], "/b": ["Scan"]}
    assert silence_of("/b", ["Scan"], "scan", graph) == "/b has a publisher, but nothing has come from it"
    assert silence_of("/a", ["Scan"], "scan", graph).startswith(
        "/a carries Cloud, not Scan; similar topics: /b"
    )
    assert silence_of("/c", ["Scan"], "scan", {}) == "nobody publishes on /c"
