import pytest
from corridor import corridor
from hallway import demonstration

from ddl_ros.bringup.plan import plan
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.paths import share_folder
from ddl_ros.runtime.settings.node_settings import parse_parameters
from ddl_ros.schema import parse
from ddl_ros.store.knowledge_file import KnowledgeFile

ALL = "/**:\n  ros__parameters:\n"


def names(planned):
    return [node.name for node in planned.nodes]


def settings_of(planned, name="policy_executor"):
    return parse_parameters(planned.nodes[names(planned).index(name)].parameters)


def with_file(tmp_path, text, **arguments):
    (tmp_path / "p.yaml").write_text(text)
    return plan("teach", {"params_file": str(tmp_path / "p.yaml"), **arguments})


@pytest.fixture
def taught(tmp_path):
    given = {"method": "paper", "robot.model": "turtlebot4", "robot.radius": 0.3, "guard.enabled": False}
    with KnowledgeFile(tmp_path / "k.ddl", parse(Settings, given), write=True) as file:
        file.append(demonstration("ana", 0.3))
    return str(file.path)


def test_teaching_starts_the_four_nodes_and_the_watchdog_in_the_robots_own_domain():
    planned = plan("teach", {})
    assert names(planned) == [
        "knowledge_base",
        "critique_server",
        "demo_recorder",
        "policy_executor",
        "watchdog",
        "monitor",
    ]
    assert planned.environment == {}


def test_driving_needs_no_knowledge_base_and_goes_by_how_the_file_was_taught_but_keeps_its_guard(taught):
    planned = plan("drive", {"knowledge": taught})
    settings = settings_of(planned)
    assert names(planned) == ["policy_executor", "watchdog", "monitor"]
    assert (settings.learn, settings.method, settings.guard.enabled) == (False, "paper", True)
    assert (settings.robot.radius, settings.robot.max_speed) == (0.3, 0.31)


def test_another_robot_takes_nothing_from_the_one_that_was_taught(taught):
    assert (
        settings_of(plan("drive", {"knowledge": taught, "robot": "turtlebot3_burger"})).robot.radius == 0.105
    )


def test_driving_without_a_file_is_refused():
    with pytest.raises(Refusal, match=r"no knowledge file at /.*real\.ddl"):
        plan("drive", {})


def test_a_simulation_has_its_own_file_and_domain_and_says_how_to_join_it(monkeypatch):
    monkeypatch.delenv("ROS_DISTRO", raising=False)
    monkeypatch.setenv("ROS_DOMAIN_ID", "87")
    monkeypatch.setenv("ROS_STATIC_PEERS", "robot.invalid")
    planned = plan("teach", {"sim": "builtin", "namespace": "one", "teleop": "keys"})
    confining = {"ROS_DOMAIN_ID": "88", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
    assert confining.items() <= planned.environment.items()
    assert settings_of(planned).knowledge != settings_of(plan("teach", {})).knowledge
    assert "export ROS_DOMAIN_ID=88 " in planned.advice
    assert "teleop_twist_keyboard --ros-args -r __ns:=/one -r cmd_vel:=keys" in planned.advice


def test_the_simulated_robot_is_the_scenarios_unless_a_model_is_named(tmp_path):
    arguments = {"sim": "builtin", "scenario": str(corridor(tmp_path, "robot: {radius: 0.31}"))}
    for name in ("simulator", "policy_executor"):
        assert settings_of(plan("teach", arguments), name).robot.radius == 0.31
        assert settings_of(plan("teach", {**arguments, "robot": "turtlebot4"}), name).robot.radius == 0.175


def test_the_nodes_can_be_spread_over_machines_and_the_executor_keeps_its_watchdog():
    assert names(plan("teach", {"nodes": "policy_executor"})) == ["policy_executor", "watchdog"]
    assert "knowledge_base" not in names(plan("teach", {"knowledge_namespace": "/"}))


def test_a_missing_rviz_is_refused_on_whichever_machine_is_to_open_it(monkeypatch, tmp_path):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    with pytest.raises(Refusal, match=r"apt install ros-\w+-rviz2"):
        plan("teach", {"rviz": "true", "nodes": "demo_recorder"})


def test_an_argument_overrides_a_nodes_section_which_overrides_that_for_all(tmp_path):
    text = (
        f"{ALL}    robot: {{radius: 0.3, max_speed: 1}}\n    topics.scan: a\n"
        "robot1:\n  policy_executor:\n    ros__parameters:\n      robot.radius: 0.4\n"
        "amcl:\n  ros__parameters:\n    max_particles: 9\n"
    )
    planned = with_file(tmp_path, text, scan="b", namespace="robot1")
    executor, recorder = settings_of(planned), settings_of(planned, "demo_recorder")
    assert (executor.robot.radius, executor.robot.max_speed, executor.topics.scan) == (0.4, 1, "b")
    assert recorder.robot.radius == 0.3


def test_each_robot_of_a_fleet_gets_its_own_section_and_is_told_which_it_does_not(tmp_path):
    text = (
        "/robot1/**:\n  ros__parameters:\n    robot.radius: 0.45\n"
        "/robot2/**:\n  ros__parameters:\n    robot.radius: 0.1\n    guard.enabled: false\n"
        "/camera/**:\n  ros__parameters:\n    frames_per_second: 30\n"
    )
    first, second = (with_file(tmp_path, text, namespace=name) for name in ("robot1", "/robot2/"))
    assert (settings_of(first).robot.radius, settings_of(first).guard.enabled) == (0.45, True)
    assert (settings_of(second).robot.radius, settings_of(second).guard.enabled) == (0.1, False)
    assert "in the namespace /robot1: /robot2/**, /camera/**\n" in first.advice


def test_the_shipped_file_leaves_a_robot_model_its_figures():
    shipped = str(share_folder() / "config/ddl_ros.yaml")
    assert settings_of(plan("teach", {"params_file": shipped, "robot": "turtlebot4"})).robot.radius == 0.175


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{ALL}    robot.radus: 1", r"p\.yaml: 'robot\.radus' is not a known key; did you mean 'radius'"),
        (f"{ALL}    robot: {{radius: 99}}", r"'robot\.radius' must be from"),
        ("policy_executer:\n  ros__parameters:\n    method: paper", "did you mean 'policy_executor'"),
        ("/**:\n  ros_parameters:\n    method: paper", "and then ros__parameters"),
        ("method: paper", "'method' must be under"),
        ("/robot*/**:\n  ros__parameters:\n    method: paper", r"'/robot\*/\*\*' is not a node's name"),
    ],
)
def test_a_mistake_in_the_parameter_file_is_refused_by_name(tmp_path, text, words):
    with pytest.raises(Refusal, match=words):
        with_file(tmp_path, text)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"knowlege": "a"}, "did you mean 'knowledge'"),
        ({"sim": "built-in"}, "did you mean 'builtin'"),
        ({"robot": "turtlebot5"}, "did you mean 'turtlebot4'"),
        ({"sim": "builtin", "gui": "false"}, "add sim:=gazebo"),
        ({"rviz": "yes"}, "rviz must be true or false"),
        ({"use_sim_time": "maybe"}, "true or false"),
        ({"sim": "builtin", "domain": "-1"}, "from 0 to 232"),
        ({"scenario": "school_run"}, "add sim:=builtin"),
        ({"nodes": "executor"}, "did you mean 'policy_executor'"),
    ],
)
def test_a_mistaken_argument_is_refused(arguments, words):
    with pytest.raises(Refusal, match=words):
        plan("teach", arguments)


def test_the_panel_joins_the_list_only_when_asked_for():
    assert "panel" not in [node.name for node in plan("teach", {"panel": "false"}).nodes]
    panel = plan("teach", {"panel": "True", "nodes": "critique_server", "namespace": "r1"}).nodes[-1]
    assert (panel.name, panel.namespace) == ("panel", "r1")
    with pytest.raises(Refusal, match="panel must be true or false"):
        plan("teach", {"panel": "yes"})
