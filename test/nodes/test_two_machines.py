"""The robot in one network namespace and the teachers' laptop in another, on a link that loses packets.

It needs nftables, and runs only in a new, empty network namespace, so that it cannot touch a real network:

    sudo unshare -n .venv/bin/pytest -rP test/nodes/test_two_machines.py
"""

import random
import shutil
import subprocess
import sys
import time

import pytest
from busy_lab import Desk, Lab
from hallway import demonstration
from hallway_robot import knowledge_file, stored
from live_graph import LiveGraph

from ddl_ros.data.entries import Critique, Run
from ddl_ros.runtime.delivery.writer_address import DISCOVERY
from ddl_ros.runtime.processes.node_command import NodeProcess

LOSS, CUT = 10, 10.0  # per cent each way; s


def shell(script, on=()):
    return subprocess.run([*on, "sh", "-ec", script], check=True, capture_output=True, text=True).stdout


if not (shutil.which("nft") and shutil.which("ip")) or shell("ip -o link show up"):
    pytest.skip("needs nftables and a network namespace of its own", allow_module_level=True)


def lose(percent, laptop):
    """Packets are dropped as they come off the wire, so one lost fragment costs its whole datagram."""
    for machine in ((), laptop):
        rule = "drop" if percent == 100 else f"numgen random mod 100 lt {percent} drop"
        chain = f"chain wire {{ type filter hook prerouting priority -450; iifname wifi {rule}; }}"
        shell(f"echo 'flush ruleset; table ip loss {{ {chain}; }}' | nft -f -", machine)


@pytest.fixture
def laptop(tmp_path):
    """The words that run a command on the laptop. The test itself is on the robot."""
    with subprocess.Popen(["unshare", "-n", "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdin.write(b"ready\n")
        holder.stdin.flush()
        holder.stdout.readline()
        laptop = ["nsenter", "-n", "-t", str(holder.pid), "env", f"ROS_HOME={tmp_path}"]
        shell(f"ip link add name wifi type veth peer name wifi netns {holder.pid}")
        for number, machine in enumerate(((), laptop), 1):
            shell(f"ip addr add 10.0.0.{number}/24 dev wifi; ip link set wifi up; ip link set lo up", machine)
            shell("ip route add 224.0.0.0/4 dev wifi", machine)
        yield laptop


@pytest.fixture
def graph(laptop, tmp_path, monkeypatch):
    for name in DISCOVERY:
        monkeypatch.delenv(name, raising=False)
    with LiveGraph(tmp_path, domain=0) as live:
        yield live


def test_a_cut_stops_the_run_in_time_and_both_sides_end_with_the_same_knowledge(graph, laptop, tmp_path):
    def timed(what, condition):
        began = time.monotonic()
        graph.wait_for(condition, what)
        print(f"{time.monotonic() - began:6.2f} s until {what}")
        return time.monotonic() - began

    lose(LOSS, laptop)
    taught = [demonstration("ana", 0.25), *(demonstration("ana", 0.05 + n / 100, y=0.4) for n in range(6))]
    path = knowledge_file(tmp_path, *taught)
    for name in ("knowledge_base", "critique_server", "demo_recorder"):
        graph.spawn([*laptop, *NodeProcess(name, {"knowledge": path}).command()])
    lab, desk = Lab(graph, path, random.Random(0)), Desk(graph)
    executor, _ = (lab.start(name, {"knowledge": ""}) for name in ("policy_executor", "watchdog"))
    robot = desk.robot
    timed(f"the robot has {sum(map(len, taught))} pairs", lambda: "Ready to drive" in executor.output)

    def demonstrate_and_run():
        while not lab.demonstrations:
            yield from lab.demonstrate(desk)
        while not ((result := (yield from lab.run(desk, time_limit=30.0))) and result.id):
            pass
        assert result.ending == "timeout", "lost packets alone must not end a run"
        yield from lab.criticise(desk, "ana")
        yield from desk.put_back()

    lab.add(demonstrate_and_run())
    lab.close()
    robot.drive(1.0)
    lab.add(lab.criticise(desk, "ana"))
    lab.close()
    assert robot.states[-1].running and robot.speeds[-1]

    cut = time.monotonic()
    lose(100, laptop)
    timed("the robot stands, from the cut", lambda: not robot.speeds[-1])
    assert time.monotonic() - cut < 0.5
    assert "lost the link to demo_recorder" in robot.result().reason
    lab.runs.add(robot.result().id)
    offline = [*laptop, sys.executable, "-m", "ddl_ros.ui", "critique", "ana", "1", "--run=1"]
    assert graph.finish(graph.spawn(offline)).returncode == 0
    graph.pause(cut + CUT - time.monotonic())
    assert len(stored(path, Run)) == 1 and not robot.speeds[-1]

    lose(LOSS, laptop)
    timed("both sides agree, from the link's return", lambda: lab.require_all_kept_once([desk]) is None)
    assert (len(stored(path, Run)), len(stored(path, Critique))) == (2, 3)
