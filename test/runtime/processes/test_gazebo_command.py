import pytest
from corridor import corridor

from ddl_ros.bringup.domain_isolation import gazebo_isolation
from ddl_ros.bringup.plan import plan
from ddl_ros.errors import Refusal
from ddl_ros.runtime.processes.gazebo_command import bridge_command


@pytest.mark.parametrize(
    ("distro", "package"), [("jazzy", "ros-jazzy-ros-gz"), ("humble", "ros-humble-ros-gzharmonic")]
)
def test_without_gazebo_nothing_starts_and_the_user_is_told_what_to_install(
    monkeypatch, tmp_path, distro, package
):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("ROS_DISTRO", distro)
    with pytest.raises(Refusal, match=rf"no `gz` command.*apt install .*{package}\."):
        plan("teach", {"sim": "gazebo", "scenario": str(corridor(tmp_path))})


def test_a_machine_that_only_joins_a_gazebo_session_needs_no_gazebo(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    planned = plan("teach", {"sim": "gazebo", "scenario": str(corridor(tmp_path)), "nodes": "knowledge_base"})
    assert planned.nodes[0].parameters["knowledge"].endswith("gazebo.ddl")


def test_a_missing_bridge_is_refused_by_name(monkeypatch, tmp_path):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    with pytest.raises(Refusal, match=r"ros_gz_bridge, which is not installed.*ros-gz"):
        bridge_command("")
    with pytest.raises(Refusal, match="names /no/such, which is not a program"):
        bridge_command("/no/such bridge")


def test_gazebos_own_traffic_stays_on_loopback_and_apart_from_other_sessions(monkeypatch):
    monkeypatch.setenv("GZ_RELAY", "robot.invalid")
    assert gazebo_isolation(87) == {"GZ_IP": "127.0.0.1", "GZ_PARTITION": "ddl_ros_87", "GZ_RELAY": ""}
