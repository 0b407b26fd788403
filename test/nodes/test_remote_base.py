"""The base on one machine and the nodes on another, as two network namespaces that the test makes."""

import subprocess
import sys

import own_network
import pytest
from hallway_robot import HallwayRobot, knowledge_file
from live_graph import LiveGraph

from ddl_ros.runtime.processes.node_command import NodeProcess


def shell(script, on=()):
    subprocess.run([*on, "sh", "-ec", script], check=True)


def test_no_run_begins_across_a_network_without_a_watchdog_beside_the_base_or_the_users_word(
    request, tmp_path
):
    if own_network.is_inside():
        with subprocess.Popen(["unshare", "-n", "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cat:
            cat.stdin.write(b"ready\n")
            cat.stdin.flush()
            cat.stdout.readline()
            laptop = ["nsenter", "-n", "-t", str(cat.pid), "env", f"ROS_HOME={tmp_path}"]
            shell(f"ip link add name wifi type veth peer name wifi netns {cat.pid}")
            for number, machine in enumerate(((), laptop), 1):
                shell(
                    f"ip addr add 10.0.0.{number}/24 dev wifi; ip link set wifi up; ip link set lo up",
                    machine,
                )
                shell("ip route add 224.0.0.0/4 dev wifi", machine)
            with LiveGraph(tmp_path, domain=0) as graph:
                drive_from(laptop, graph)
    elif own_network.is_possible():
        own_network.run_inside(request)
    else:
        pytest.skip("needs ip, and leave to make network namespaces")


def drive_from(laptop, graph):
    parameters = {"learn": False, "knowledge": knowledge_file(graph.folder)}
    robot = HallwayRobot(graph)

    def start(name, on, **more):
        return graph.spawn([*on, *NodeProcess(name, parameters | more).command()])

    def run():
        process = graph.spawn([*laptop, sys.executable, "-m", "ddl_ros.ui", "run"])
        graph.wait_for(lambda: process.poll() is not None or "driving as" in process.output, "a run")
        return process

    start("watchdog", laptop)
    trusting = start("policy_executor", laptop, **{"timeouts.base": "stops_by_itself"})
    graph.wait_for(robot.action.server_is_ready, "the executor")
    assert "driving as" in run().output
    assert trusting.end() == 0
    robot.wait_for_zero()

    sent = len(robot.commands)
    graph.wait_for_output(start("policy_executor", laptop), "holds")
    assert f"no watchdog is known to share a machine with {graph.node.get_name()}" in run().output
    assert not any(robot.speeds[sent:])

    beside = start("watchdog", ())
    graph.wait_for(lambda: graph.node.count_publishers("ddl/watchdog") == 2, "the second watchdog")
    assert "driving as" in run().output
    shell("ip link set wifi down", laptop)
    robot.wait_for_zero()
    graph.wait_for_output(beside, "the executor has been silent")
