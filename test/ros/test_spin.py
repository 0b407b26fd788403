import signal
import sys

import pytest
from rcl_interfaces.srv import DescribeParameters, GetParameters
from std_msgs.msg import String

from ddl_ros.runtime.processes.node_command import CRASHED, REFUSED

NODE = """
from rclpy.node import Node
from std_msgs.msg import String
from ddl_ros.ros.spin import run_node

class Talker(Node):
    def __init__(self):
        super().__init__("talker")
        self.words = self.create_publisher(String, "words", 10)
        self.create_subscription(String, "divisor", self.divide, 10)

    def divide(self, message):
        self.words.publish(String(data=str(1 / int(message.data))))

    def on_shutdown(self):
        self.words.publish(String(data="goodbye"))

run_node(Talker)
"""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "an exception"])
def test_what_is_published_on_shutdown_is_heard_however_the_node_ends(graph, ending):
    talker, heard = graph.spawn([sys.executable, "-c", NODE]), graph.listen(String, "words")
    divisor = graph.publisher(String, "divisor")
    graph.wait_for(lambda: divisor.publish(String(data="1")) or heard, "a first word")
    if ending == "an exception":
        divisor.publish(String(data="0"))
    else:
        talker.send_signal(ending)
    graph.wait_for(lambda: heard[-1].data == "goodbye", "the goodbye")
    if ending != "an exception":
        graph.wait_for(
            lambda: talker.send_signal(ending) or talker.poll() is not None, "it to shrug off more"
        )
    assert graph.finish(talker).returncode == (CRASHED if ending == "an exception" else 0)
    assert "Traceback" not in talker.output
    assert ("ZeroDivisionError" in talker.output) == (ending == "an exception")


def test_a_misspelt_key_in_a_file_given_straight_to_a_node_is_refused_by_name(graph, tmp_path):
    file = tmp_path / "p.yaml"
    file.write_text("/**:\n  ros__parameters:\n    guard:\n      margn: 0.2\n")
    node = graph.spawn(
        [sys.executable, "-m", "ddl_ros.nodes", "watchdog", "--ros-args", "--params-file", str(file)]
    )
    assert graph.finish(node).returncode == REFUSED
    assert "'guard.margn' is not a known key; did you mean 'margin'?" in node.output
    assert "Traceback" not in node.output


def test_settings_are_described_parameters_that_hold_what_was_given(graph, tmp_path):
    file = str(tmp_path / 'it\'s: #1, "é".ddl')
    given = {"robot.radius": 1, "robot.footprint": [], "aspects": ["duration"], "knowledge": file}
    graph.start("knowledge_base", given)
    names = ["robot.radius", "aspects", "knowledge"]
    graph.wait_for(lambda: graph.node.count_publishers("ddl/status"), "the node")
    values = graph.call(
        GetParameters, "knowledge_base/get_parameters", GetParameters.Request(names=names)
    ).values
    assert (values[0].double_value, values[1].string_array_value, values[2].string_value) == (
        1,
        ["duration"],
        file,
    )
    request = DescribeParameters.Request(names=names)
    radius = graph.call(DescribeParameters, "knowledge_base/describe_parameters", request).descriptors[0]
    assert "footprint" in radius.description
    assert radius.additional_constraints == "0.02 to 3 m"
    assert radius.read_only
