"""The nodes of `teach` on large knowledge files: start, memory, idling, and teaching while the robot drives.

    python benchmarks/live_session.py [start] [idle] [driving] [history]

The nodes are real processes with default timeouts, beside a robot with a 40 Hz, 1080-beam lidar.
"""

import dataclasses
import os
import sys
import time
from pathlib import Path

import numpy as np
from quiet_graph import quiet_graph  # puts test/ on the path

# isort: split
from geometry_msgs.msg import Twist
from large_files import TEACHERS, large_file
from replayed_robot import PERIOD, UNHEEDED, ReplayedRobot, begin_run
from std_srvs.srv import Trigger
from watched_executor import SCRIPT, changes

from ddl_ros import msg, srv
from ddl_ros.bringup.plan import NODES
from ddl_ros.data.entries import SetAside, new_id
from ddl_ros.ros.remote_writer import RemoteWriter

BARE_NODE = (
    "import rclpy; rclpy.init(); n = rclpy.create_node('bare'); print('Ready', flush=True); rclpy.spin(n)"
)
IDLE, DRIVE = 15.0, 15.0  # s


def row(what, figure, target=""):
    print(f"| {what} | {figure} | {target} |", file=sys.__stdout__, flush=True)


def timed(action, *arguments):
    began = time.monotonic()
    action(*arguments)
    return time.monotonic() - began


def milliseconds(seconds):
    return f"{1000 * np.median(seconds):.0f} ms, at most {1000 * max(seconds):.0f}"


def launch(graph, path, mode="teach", to_drive=False):
    """The nodes, and the seconds until they are ready."""
    with path.open() as copy:
        os.fsync(copy)  # or its first commit would wait for all of it
    began, parameters, nodes = time.monotonic(), {"knowledge": path, "learn": mode == "teach"}, {}
    for name in (*NODES[mode], "monitor"):
        if to_drive and name == "policy_executor":
            nodes[name] = graph.start(name, {**parameters, **UNHEEDED}, script=SCRIPT)
        else:
            nodes[name] = graph.start(name, parameters)
    if mode == "teach":
        graph.wait_for_output(nodes["critique_server"], "Ready")
    graph.wait_for_output(nodes["policy_executor"], "Ready")
    return nodes, time.monotonic() - began


def start():
    with quiet_graph() as graph:
        began, bare_nodes = (
            time.monotonic(),
            [graph.spawn([sys.executable, "-c", BARE_NODE]) for _ in range(4)],
        )
        graph.wait_for(lambda: all("Ready" in node.output for node in bare_nodes), "the bare nodes")
        row("Launch to ready, four bare nodes", f"{(bare := time.monotonic() - began):.1f} s")
    for pairs, slack, memory in ((100_000, 2, 250), (1_000_000, 10, 600)):
        for mode in NODES:
            with quiet_graph() as graph:
                nodes, seconds = launch(graph, large_file(graph.folder, pairs), mode)
                status = Path(f"/proc/{nodes['policy_executor'].pid}/status").read_text()
                peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
                what = f"`{mode}`, {pairs:,} pairs".replace(",000", " 000")
                row(f"Launch to ready, {what}", f"{seconds:.1f} s", f"{bare + slack:.1f} s")
                row(f"Executor's peak memory, {what}", f"{peak:.0f} MB", f"{memory} MB")


def idle():
    with quiet_graph() as graph:
        (nodes, _), robot = launch(graph, large_file(graph.folder, 100_000)), ReplayedRobot(graph)
        stand(robot, 3)
        before = {name: node.seconds_used for name, node in nodes.items()}
        seconds = timed(stand, robot, IDLE)
        for name, node in nodes.items():
            row(f"Idle, `{name}`", f"{(node.seconds_used - before[name]) / seconds:.2%} of a core")


def stand(robot, seconds):
    for _ in range(round(seconds / PERIOD)):
        robot.scan(moving=False)


def driving():
    """The critiques are of the run before, so that each takes effect at once."""
    with quiet_graph() as graph:
        nodes, _ = launch(graph, large_file(graph.folder, 100_000), to_drive=True)
        robot, writer = ReplayedRobot(graph), RemoteWriter(graph)
        critiques = graph.publisher(msg.Critique, "ddl/critique")
        drive(graph, robot, 10)
        result = begin_run(graph, robot)
        scans, missed, sent = round(DRIVE / PERIOD), 0, []
        for scan in range(scans):
            if scan % 20 == 0:
                sent.append(time.monotonic())
                teacher, score = TEACHERS[len(sent) % len(TEACHERS)], (-1) ** (len(sent) // len(TEACHERS))
                critiques.publish(msg.Critique(teacher=teacher, score=0.5 * score, run=1))
            if scan == scans // 2 + 10:
                writer.outbox.send(dataclasses.replace(robot.shown, id=new_id()))
            missed += robot.scan() is None  # no command came before the next scan was due
        graph.pause(PERIOD)
        executor = nodes["policy_executor"]
        assert not result.done(), result.result().result.reason
        assert executor.output.count("Ready to drive") == 2, "the new demonstration did not arrive"
        row("Scans missed at 40 Hz, among critiques and a demonstration", f"{missed} of {scans}", 0)
        changed = np.array([*changes(executor), np.inf])
        row("Critique to effect", milliseconds(changed[changed.searchsorted(sent)] - sent), "100 ms")


def drive(graph, robot, seconds):
    """Gives the seconds from the stop to the result, which waits for the run to be judged and stored."""
    result = begin_run(graph, robot)
    for _ in range(round(seconds / PERIOD)):
        robot.scan()
    began = time.monotonic()
    graph.call(Trigger, "ddl/stop", Trigger.Request())
    graph.wait_for(result.done, "the result")
    return time.monotonic() - began


def history():
    columns = [_times_of_services(runs) for runs in (100, 1000)]
    for what in columns[0]:
        row(
            f"{what}, after 100 and 1 000 runs",
            " and ".join(f"{1000 * each[what]:.0f} ms" for each in columns),
        )


def _times_of_services(runs):
    with quiet_graph() as graph:
        times = {"Launch to ready": launch(graph, large_file(graph.folder, 4000, runs), to_drive=True)[1]}
        robot, writer, teleop = ReplayedRobot(graph), RemoteWriter(graph), graph.publisher(Twist, "cmd_vel")

        def call(kind, name, **fields):
            return graph.call(kind, f"ddl/{name}", kind.Request(**fields))

        def criticise(teacher, run):
            critique = msg.Critique(teacher=teacher, score=-1.0, run=run)
            assert call(srv.SubmitCritique, "submit_critique", critique=critique).answer.accepted

        def read_history():
            page = srv.FetchHistory.Response(more=True)
            while page.more:
                page = call(srv.FetchHistory, "history", epoch=page.epoch, position=page.position)

        def demonstrate():
            started = graph.node.create_client(srv.StartDemo, "ddl/start_demo")
            robot.stand_until(started.service_is_ready, "the recorder")
            robot.stand_until(started.call_async(srv.StartDemo.Request(teacher="calm")).done, "the recording")
            robot.time, command = 0.0, Twist()
            command.linear.x = 0.3
            for _ in range(round(3 / PERIOD)):
                teleop.publish(command)
                robot.scan()
            return timed(lambda: call(srv.StopDemo, "stop_demo").id or sys.exit("nothing was kept"))

        times["`ddl/stop` to the run's result"] = drive(graph, robot, 3)
        for what, run in (("latest", 0), ("first", 1)):
            each = [timed(criticise, teacher, run) for teacher in TEACHERS[:5]]
            times[f"`ddl/submit_critique`, of the {what} run"] = np.median(each)
        for what, number in (("last", 10 * runs), ("first", 1)):
            aside = SetAside(subject="critique", name=str(number))
            times[f"Retracting the {what} critique"] = timed(writer.append, aside)
        times["`ddl/stop_demo`"] = demonstrate()
        times["`ddl/history`, all pages"] = timed(read_history)
        times["`ddl/replay`, first chunk"] = timed(
            lambda: call(srv.FetchReplay, "replay", subject="run", number=1)
        )
        return times


def main():
    parts = {part.__name__: part for part in (start, idle, driving, history)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    print("| What | Measured | Target |\n|---|---|---|", flush=True)
    for name in sys.argv[1:] or parts:
        parts[name]()
    print(f"\nLoad average: {os.getloadavg()[0]:.1f}.")


if __name__ == "__main__":
    main()
