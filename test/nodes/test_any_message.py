"""No message, however malformed, ends a node. The graph itself says what each node takes."""

import importlib
import json
import math
import os
from array import array

import pytest
from geometry_msgs.msg import Twist
from hallway import demonstration, drive, taught
from hallway_robot import PATIENT, HallwayRobot, command, knowledge_file, stored
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rcl_interfaces.srv import ListParameters
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from rosidl_parser import definition as idl
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from ddl_ros.action import Execute
from ddl_ros.bringup.plan import NODES
from ddl_ros.data import entries
from ddl_ros.msg import RecorderState
from ddl_ros.ros.qos import LATCHED
from ddl_ros.srv import AppendEntry, FetchHistory, StartDemo, StopDemo
from ddl_ros.store.codec import encode

EXAMPLES = int(os.environ.get("DDL_MESSAGES", 10))  # for each topic and service
DEEP, DURABLE = QoSProfile(depth=EXAMPLES), QoSProfile(depth=EXAMPLES, durability=LATCHED.durability)
ACTION = {"send_goal": Execute.Impl.SendGoalService, "get_result": Execute.Impl.GetResultService}
WORDS = (
    "",
    "ana",
    "run",
    "takeover",
    "slower",
    "laser",
    "base_link",
    "use_sim_time",
    "1",
    "%s{}",
    "é" * 70_000,
)
NUMBERS = (0.0, 0.5, 1.0, -1.0, math.nan, math.inf, -math.inf, 3e38, 1e-38)


def interface(name):
    package, kind, title = name.split("/")
    return (
        Execute.Goal
        if title == "Execute_Goal"
        else getattr(importlib.import_module(f"{package}.{kind}"), title)
    )


def values(kind):
    """Anything that a field of this type can carry."""
    if isinstance(kind, idl.NamespacedType):
        return messages(interface("/".join(kind.namespaced_name())))
    if isinstance(kind, idl.AbstractGenericString):
        return st.sampled_from(WORDS) | st.text()
    if isinstance(kind, idl.Array):
        return values(kind.value_type).map(lambda value: [value] * kind.size)
    if isinstance(kind, idl.AbstractSequence):
        return st.lists(values(kind.value_type), max_size=getattr(kind, "maximum_size", 4))
    if kind.typename in ("float", "double"):
        return st.sampled_from(NUMBERS) | st.floats(width=32 if kind.typename == "float" else 64)
    if kind.typename in ("boolean", "octet"):
        return st.booleans() if kind.typename == "boolean" else st.binary(min_size=1, max_size=1)
    bits = int(kind.typename.removeprefix("u").removeprefix("int"))
    low = 0 if kind.typename.startswith("u") else -(2 ** (bits - 1))
    return st.integers(0, 3) | st.integers(low, low + 2**bits - 1)


def messages(kind):
    fields = dict(zip(kind.get_fields_and_field_types(), map(values, kind.SLOT_TYPES), strict=True))
    return st.fixed_dictionaries({}, optional=fields).map(lambda chosen: kind(**chosen))


@st.composite
def damaged(draw, kind):
    """A message as a program with another idea of its type might send it."""
    data = bytearray(serialize_message(draw(messages(kind))))
    data[draw(st.integers(4, min(len(data) - 1, 200)))] = draw(st.integers(0, 255))
    return bytes(data[: draw(st.just(len(data)) | st.integers(4, len(data)))])


@st.composite
def odd_entries(draw, entry):
    """A request to append a sound entry of which one field has been replaced."""
    data = encode(entry)
    end = 4 + int.from_bytes(data[:4], "little")
    header = json.loads(data[4:end])
    header["of"]["id"] = entries.new_id()
    odd = st.sampled_from([None, True, 7, -1, [], [1], {"of": {}}, *WORDS, *NUMBERS])
    header["of"][draw(st.sampled_from(sorted(header["of"])))] = draw(odd)
    text = json.dumps(header, ensure_ascii=False).encode()
    data = len(text).to_bytes(4, "little") + text + data[end:]
    return AppendEntry.Request(transfer="odd", size=len(data), data=array("B", data))


def examples(strategy):
    drawn = []

    @settings(max_examples=EXAMPLES, database=None, suppress_health_check=list(HealthCheck))
    @given(strategy)
    def draw(example):
        drawn.append(example)

    draw()
    return drawn


def inputs_of(graph, nodes):
    """For each topic and service of these nodes: how to send to it, and what."""
    node, inputs = graph.node, {}
    for name, namespace in nodes:
        for topic, [kind, *_] in node.get_subscriber_names_and_types_by_node(name, namespace):
            if topic not in inputs:
                kind = interface(kind)
                inputs[topic] = graph.publisher(kind, topic, DURABLE).publish, messages(kind) | damaged(kind)
        for service, [kind] in node.get_service_names_and_types_by_node(name, namespace):
            if name == "watchdog" or f"/{name}/" not in service:  # rclpy gives each node the same ones
                kind = ACTION.get(service.rpartition("/")[2]) or interface(kind)
                graph.wait_for(
                    (client := node.create_client(kind, service, qos_profile=DEEP)).service_is_ready, service
                )
                inputs[service] = client.call_async, messages(kind.Request)
    return inputs


class Session:
    """Every node of `teach` beside a hallway robot, and the simulator in a namespace."""

    def __init__(self, graph, path):
        self.graph, parameters = graph, {**PATIENT, "knowledge": path}
        self.nodes = {(name, "/"): graph.start(name, parameters) for name in (*NODES["teach"], "monitor")}
        self.nodes["simulator", "/sim"] = graph.start("simulator", {"use_sim_time": True}, namespace="sim")
        self.robot, self.recordings = (
            HallwayRobot(graph),
            graph.listen(RecorderState, "ddl/recording", LATCHED),
        )
        graph.listen(MarkerArray, "ddl/markers")
        self._teleop = graph.publisher(Twist, "cmd_vel", subscribers=3)
        graph.publisher(Bool, "bumper", subscribers=2)
        for topic in ("ddl/critique", "sim/cmd_vel"):
            graph.wait_for(lambda topic=topic: graph.node.count_subscribers(topic), topic)
        self._pulses = {}
        for (name, namespace), process in self.nodes.items():
            pulse = graph.node.create_client(
                ListParameters, f"{namespace.rstrip('/')}/{name}/list_parameters"
            )
            graph.wait_for(pulse.service_is_ready, name)
            self._pulses[process] = pulse
        graph.wait_for(
            lambda: set(self.nodes) <= set(graph.node.get_node_names_and_namespaces()), "their names"
        )

    def require_alive(self, after):
        answers = {
            process: pulse.call_async(ListParameters.Request()) for process, pulse in self._pulses.items()
        }
        self.graph.wait_for(
            lambda: all(answer.done() or process.poll() is not None for process, answer in answers.items()),
            f"the nodes to answer after {after}",
        )
        for process in answers:
            assert process.poll() is None, f"after {after}: {process.output[-500:]}"

    def drive(self):
        robot = self.robot
        if not (robot.feedback and robot.states[-1].running and robot.states[-1].id == robot.feedback[-1].id):
            self._rest()
            robot.ask()
            robot.wait(5)

    def record(self):
        if not self.recordings[-1].recording:
            self._rest()
            self.graph.call(StartDemo, "ddl/start_demo", StartDemo.Request(teacher="ana"))
            self._teleop.publish(command(0.5))
            self.robot.wait(2)

    def _rest(self):
        self.graph.call(Trigger, "ddl/stop", Trigger.Request())
        self.graph.call(StopDemo, "ddl/stop_demo", StopDemo.Request())
        self.robot.x = self.robot.y = self.robot.yaw = 0.0


@pytest.mark.slow
def test_every_node_outlives_any_input_whether_driving_or_recording(graph, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_PYTHON_CHECK_FIELDS", "1")  # as Humble always does
    shown = demonstration("ana", 0.25)
    run = drive(taught(shown), time_limit=2)[0]
    kept = [shown, run, entries.Critique(teacher="ana", run=run.id, score=-1, advice="left")]
    session = Session(graph, path := knowledge_file(tmp_path, *kept))
    inputs = inputs_of(graph, session.nodes)
    assert {"/scan", "/clock", "/ddl/critique", "/ddl/replay", "/ddl/execute/_action/send_goal"} <= set(
        inputs
    )
    drawn = {name: examples(strategy) for name, (_, strategy) in inputs.items()}

    for prepare in (session.drive, session.record):
        for name in sorted(inputs, key="/ddl/recording".__eq__):  # last, as it keeps runs from beginning
            prepare()
            for example in drawn[name]:
                inputs[name][0](example)
                graph.pause(0.002)
            session.require_alive(name)

    kept[0] = demonstration("ana", 1.0, end=1)
    kept += [entries.Enrolment(teacher="ben"), entries.SetAside(subject="critique", name="1")]
    for entry in kept:
        for request in examples(odd_entries(entry)):
            graph.call(AppendEntry, "ddl/append", request)
    graph.call(FetchHistory, "ddl/history", FetchHistory.Request())
    session.require_alive("odd entries")
    assert all(isinstance(each.reason, str) for each in stored(path, entries.Run))
