import pytest

from ddl_ros.errors import Refusal
from ddl_ros.robot.topic_roles import COMMAND, ODOMETRY, SCAN, choose


@pytest.mark.parametrize(
    ("role", "names", "beside", "chosen"),
    [
        (SCAN, [], "", None),
        (SCAN, ["lidar/front"], "", "/lidar/front"),
        (SCAN, ["scan", "/scan", "/stable_scan"], "", "/scan"),
        (SCAN, ["/tb/scan", "/tb/scan_filtered"], "", "/tb/scan"),
        (COMMAND, ["/cmd_vel", "/cmd_vel_nav", "/joy/cmd_vel"], "/scan", "/cmd_vel"),
        (COMMAND, ["/cmd_vel", "/a/cmd_vel", "/b/cmd_vel"], "/b/scan", "/b/cmd_vel"),
        (COMMAND, ["/cmd_vel", "/twist"], "/front/scan", "/cmd_vel"),
        (COMMAND, ["/a/cmd_vel", "/b/cmd_vel"], "/b/sensors/lidar/scan", "/b/cmd_vel"),
        (ODOMETRY, ["/odometry/filtered", "/wheel/speeds"], "/scan", "/odometry/filtered"),
        (ODOMETRY, ["/odom", "/lidar/odometry"], "/lidar/scan", "/odom"),
    ],
)
def test_the_only_or_the_conventional_topic_is_taken(role, names, beside, chosen):
    topics = {"/other": ["std_msgs/msg/String"], **dict.fromkeys(names, role.types[-1:])}
    assert choose(role, topics, "--option", beside) == chosen


@pytest.mark.parametrize("names", [("/a/scan", "/b/scan"), ("/front", "/rear")])
def test_an_open_choice_lists_the_candidates_and_names_the_option(names):
    with pytest.raises(Refusal, match=f"{', '.join(names)}; choose one with --scan"):
        choose(SCAN, dict.fromkeys(names, SCAN.types), "--scan")
