"""The one list of nodes behind both launch files, `ddl teach` and `ddl drive`."""

from __future__ import annotations

import difflib
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ddl_ros.bringup.domain_isolation import gazebo_isolation, isolation, require_isolation, sim_domain
from ddl_ros.errors import Refusal
from ddl_ros.nodes.web.exposure import encryption_of, exposure_of
from ddl_ros.paths import knowledge_path
from ddl_ros.runtime.processes.node_command import NodeProcess
from ddl_ros.runtime.processes.rviz_command import rviz_command
from ddl_ros.runtime.settings.node_settings import NodeSettings, parse_parameters
from ddl_ros.runtime.settings.parameter_file import Section, dotted, parameters_for, read_sections
from ddl_ros.runtime.settings.stored_settings import overridden, taught_with, unusual
from ddl_ros.runtime.settings.web_settings import REACHES
from ddl_ros.schema import SettingRefusal, flatten, suggestion

NODES = {
    "teach": ("knowledge_base", "critique_server", "demo_recorder", "policy_executor", "watchdog"),
    "drive": ("policy_executor", "watchdog"),
}
SIMULATORS = {"none": (), "builtin": ("simulator",), "gazebo": ("gazebo",)}
ALL_NODES = (*NODES["teach"], "monitor", "simulator", "gazebo", "web")
DEAF_TO_CLOCK = (
    "knowledge_base",
    "critique_server",
    "monitor",
    "gazebo",
    "web",
)  # they keep no simulated time

# Every argument defaults to empty, so that what is not given never overrides the parameter file.
ARGUMENTS = {
    "knowledge": "The knowledge file. Default: real.ddl, builtin.ddl or gazebo.ddl in ~/.ros/ddl.",
    "sim": "none (the default), gazebo, or builtin for the package's own simulator.",
    "gui": "true (the default) or false: whether Gazebo's window is opened.",
    "rviz": "true or false (the default): whether RViz is opened.",
    "panel": "true or false (the default): whether the teaching panel is opened, in rqt if there is one.",
    "web": "off (the default), local or lan: whether the page for phones is served, and to whom.",
    "web_port": "The page's port. Default: 8087.",
    "web_certificate": "A PEM file with a certificate, with which the page is served by https.",
    "web_key": "A PEM file with its private key, unless the certificate's file holds that.",
    "robot": "generic (the default), turtlebot3_burger or turtlebot4: sets size, limits and lidar.",
    "params_file": "A parameter file, like config/ddl_ros.yaml.",
    "namespace": "The robot's namespace.",
    "use_sim_time": "true or false. Default: true in simulation.",
    "scan": "The lidar's topic. Default: scan.",
    "odom": "The odometry topic. Default: odom.",
    "cmd_vel": "The base's command topic. Default: cmd_vel.",
    "teleop": "The teachers' command topic. Default: the same as cmd_vel.",
    "bumper": "A bumper or contact topic. Default: one with a usual name, if there is one.",
    "scenario": "The simulator's course: a scenario file, or the name of one. Default: school_run.",
    "domain": "The ROS domain that a simulation is confined to. Default: 87.",
    "nodes": "Which nodes to start on this machine, with commas between. Default: all.",
    "knowledge_namespace": "The namespace of a knowledge_base that runs elsewhere, shared between robots.",
}
PARAMETER_OF = {
    "knowledge": "knowledge",
    "knowledge_namespace": "knowledge_namespace",
    "robot": "robot.model",
    "scenario": "simulator.scenario",
    **{topic: f"topics.{topic}" for topic in ("scan", "odom", "cmd_vel", "teleop", "bumper")},
    **{f"web_{key}": f"web.{key}" for key in ("certificate", "key")},
}
WEB_ONLY = ("web_port", "web_certificate", "web_key")
SWITCH_OF = {"gui": "gazebo.gui", "rviz": "rviz"}


@dataclass(frozen=True)
class Plan:
    """What to start, the environment variables to start it with, and what to tell the user."""

    nodes: list[NodeProcess]
    environment: dict[str, str]
    advice: str


def plan(mode: str, arguments: Mapping[str, str]) -> Plan:
    """Check the arguments and the parameter file, and say what "teach" or "drive" starts with them."""
    given = _checked(arguments)
    simulated = given.get("sim", "none") != "none"
    namespace = given.get("namespace", "").strip("/")
    overrides: dict[str, Any] = {key: given[name] for name, key in PARAMETER_OF.items() if name in given}
    overrides["learn"] = mode == "teach"
    if simulated:
        overrides["environment"] = given["sim"]
    if "web" in given:
        overrides["web.reach"] = given["web"]
    if "web_port" in given:
        overrides["web.port"] = int(given["web_port"])
    overrides |= {key: given[name].lower() == "true" for name, key in SWITCH_OF.items() if name in given}
    if simulated or "use_sim_time" in given:
        overrides["use_sim_time"] = given.get("use_sim_time", "true").lower() == "true"
    params_file = Path(given["params_file"]).expanduser() if "params_file" in given else None
    from_file = read_parameter_file(params_file, namespace) if params_file else {}

    shared = parse_parameters({**from_file.get("knowledge_base", {}), **overrides})
    file = knowledge_path(shared.knowledge, shared.environment)
    overrides["knowledge"] = str(file)
    if mode == "drive" and not file.exists():
        raise Refusal(f"there is no knowledge file at {file}; name one with knowledge:=FILE")
    # Each node inherits from the file by itself. Under `drive`, the file also prevails over a scenario.
    inherited = taught_with(file) if mode == "drive" else {}
    if simulated:
        inherited = overridden(_scenario_parameters(shared), inherited)

    nodes = []
    for name in _names(mode, given):
        parameters = overridden(inherited, {**from_file.get(name, {}), **overrides})
        if name in DEAF_TO_CLOCK:
            parameters.pop("use_sim_time", None)
        checked = flatten(parse_parameters(parameters))  # also gives a list's items one type, as ROS demands
        nodes.append(
            NodeProcess(name, {key: checked.get(key, parameters[key]) for key in parameters}, {}, namespace)
        )
    if given.get("panel", "").lower() == "true":  # it asks the other nodes for their settings
        nodes.append(NodeProcess("panel", namespace=namespace))
    domain = int(given.get("domain", sim_domain()))
    if simulated:
        require_isolation(domain)
    environment = isolation(domain) if simulated else {}
    for node in nodes:
        if node.name == "gazebo":
            _require_gazebo(parse_parameters(node.parameters))
            environment |= gazebo_isolation(domain)
        if node.name == "monitor" and node.parameters.get("rviz"):
            rviz_command(shared)  # refuses if RViz could not open
    remark = _sections_left_out(params_file, namespace) if params_file else ""
    advice = _advice(mode, shared, namespace, environment, file) + _web_advice(nodes, file)
    return Plan(nodes, environment, remark + advice)


def read_parameter_file(path: Path, namespace: str = "") -> dict[str, dict[str, Any]]:
    """The dotted parameters that ROS would give each of our nodes in a namespace."""
    sections = read_sections(path)
    for section in sections:
        node = section.parts[-1]
        misspelt = node not in ALL_NODES and difflib.get_close_matches(node, ALL_NODES, cutoff=0.8)
        if misspelt and section.reaches(node, namespace):  # any other is the robot's own node
            raise Refusal(f"{path}: there is no node '{node}'; {suggestion(node, ALL_NODES)}")
    given = {node: parameters_for(sections, node, namespace) for node in ALL_NODES}
    try:
        for parameters in given.values():
            parse_parameters(parameters)
    except SettingRefusal as refusal:
        raise Refusal(f"{path}: {refusal}") from None
    return given


def _sections_left_out(path: Path, namespace: str) -> str:
    def is_elsewhere(section: Section) -> bool:
        ours = section.parts[-1] in ("*", "**", *ALL_NODES)
        return ours and not any(section.reaches(node, namespace) for node in ALL_NODES)

    headings = ", ".join(section.heading for section in filter(is_elsewhere, read_sections(path)))
    return headings and f"Not used from {path}, as the nodes are in the namespace /{namespace}: {headings}\n"


def _checked(arguments: Mapping[str, str]) -> dict[str, str]:
    given = {name: value for name, value in arguments.items() if value and (name, value) != ("web", "off")}
    for name in given:
        if name not in ARGUMENTS:
            raise Refusal(f"there is no argument '{name}'; {suggestion(name, ARGUMENTS)}")
    if given.get("sim", "none") not in SIMULATORS:
        raise Refusal(f"sim cannot be '{given['sim']}'; {suggestion(given['sim'], SIMULATORS)}")
    for name in ("use_sim_time", "panel", *SWITCH_OF):
        if given.get(name, "true").lower() not in ("true", "false"):
            raise Refusal(f"{name} must be true or false, not '{given[name]}'")
    if "gui" in given and given.get("sim") != "gazebo":
        raise Refusal("gui is only for Gazebo's window; add sim:=gazebo")
    if given.get("domain", "0") not in map(str, range(233)):
        raise Refusal(f"domain must be a number from 0 to 232, not '{given['domain']}'")
    for name in ("domain", "scenario"):
        if name in given and given.get("sim", "none") == "none":
            raise Refusal(f"{name} is only for a simulation; add sim:=builtin")
    if given.get("web", "local") not in REACHES:
        raise Refusal(f"web cannot be '{given['web']}'; {suggestion(given['web'], ('off', *REACHES))}")
    if not given.get("web_port", "1").isdecimal():
        raise Refusal(f"web_port must be a number, not '{given['web_port']}'")
    for name in WEB_ONLY:
        if name in given and not arguments.get("web"):
            raise Refusal(f"{name} is only for the page for phones; add web:=local or web:=lan")
    return given


def _names(mode: str, given: Mapping[str, str]) -> list[str]:
    names = [*NODES[mode], "monitor", *SIMULATORS[given.get("sim", "none")]]
    if "web" in given:
        if mode != "teach":
            raise Refusal("web is only for teaching, since the page is for critiques; use `teach`")
        names.append("web")
    if "nodes" not in given:
        return [name for name in names if name != "knowledge_base" or "knowledge_namespace" not in given]
    chosen = {name.strip() for name in given["nodes"].split(",")}
    for name in chosen.difference(names):
        raise Refusal(f"`{mode}` has no node '{name}'; {suggestion(name, names)}")
    if "policy_executor" in chosen:
        chosen.add("watchdog")
    if given.get("rviz", "").lower() == "true":
        chosen.add("monitor")
    if "web" in given:
        chosen.add("web")
    return [name for name in names if name in chosen]


def _scenario_parameters(settings: NodeSettings) -> dict[str, Any]:
    from ddl_ros.sim.scenario import load_scenario  # a real robot need not have the simulator's libraries

    scenario = load_scenario(settings.simulator.scenario)
    robot = {f"robot.{key}": value for key, value in flatten(scenario.robot).items()}
    return {**unusual(robot), **dotted(scenario.settings or {})}


def _require_gazebo(settings: NodeSettings) -> None:
    from ddl_ros.runtime.processes import (
        gazebo_command as gazebo_programs,  # a real robot need not have the simulator's libraries
    )

    gazebo_programs.require_gazebo()
    gazebo_programs.bridge_command(settings.gazebo.bridge)


def _web_advice(nodes: list[NodeProcess], file: Path) -> str:
    """Refuses a page that could not be served."""
    by_name = {node.name: node for node in nodes}
    if "web" not in by_name:
        return ""
    if "knowledge_base" not in by_name and not file.exists():
        raise Refusal(f"web must run on the knowledge file's machine, and there is no {file} here")
    web = parse_parameters(by_name["web"].parameters).web
    encryption_of(web)
    return f"\n    ddl invite NAME\n{exposure_of(web)}"


def _advice(
    mode: str, settings: NodeSettings, namespace: str, environment: Mapping[str, str], file: Path
) -> str:
    option = f" --namespace {namespace}" if namespace else ""
    topic = settings.topics.teleop or settings.topics.cmd_vel
    remaps = f" -r __ns:=/{namespace}" * bool(namespace) + f" -r cmd_vel:={topic}" * (topic != "cmd_vel")
    variables = {**environment, "DDL_KNOWLEDGE": str(file)}
    lines = [
        "This simulation is kept apart from real robots. " * bool(environment) + "In each other terminal:"
    ]
    if environment or file != knowledge_path():
        lines.append(
            "export "
            + " ".join(f"{name}={value and shlex.quote(value)}" for name, value in variables.items())
        )
    if mode == "teach":
        lines += [
            f"ddl panel{option}",
            f"ddl demo start NAME{option}",
            "ros2 run teleop_twist_keyboard teleop_twist_keyboard" + (remaps and f" --ros-args{remaps}"),
            f"ddl demo stop{option}",
        ]
    lines.append(f"ddl run{option}")
    if mode == "teach":
        lines.append(f"ddl critique NAME -1{option}")
        lines.append("ddl status")
    return "\n    ".join(lines)
