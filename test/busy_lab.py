"""Scripted people who keep teaching whatever happens to the nodes, and a ledger of what they were promised.

Each script is a generator, which yields while it waits. `Lab.add` keeps it going while the test waits.
"""

import contextlib
import itertools
import sqlite3
import time
from collections import Counter
from pathlib import Path

from geometry_msgs.msg import Twist
from hallway import taught
from hallway_robot import HallwayRobot, command, stored
from std_srvs.srv import Trigger
from watched_executor import SCRIPT, digest

from ddl_ros.action import Execute
from ddl_ros.data import entries
from ddl_ros.msg import Critique
from ddl_ros.srv import StartDemo, StopDemo, SubmitCritique

ROBOT_NODES = ("critique_server", "demo_recorder", "policy_executor", "watchdog")
PATIENCE = 3.0  # s for an answer, after which a person tries something else, or again


def until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        yield
    return condition()


def pause(seconds):
    yield from until(lambda: False, seconds)


def answer(future, seconds=PATIENCE):
    return future.result() if (yield from until(future.done, seconds)) else None


class Lab:
    def __init__(self, graph, path, rng):
        self.graph, self.path, self.rng = graph, path, rng
        self.demonstrations, self.runs, self.critiques = set(), set(), set()
        """The IDs of what was acknowledged. A run counts from its announcement."""
        self.open = True
        """Once this is false, each script finishes what it is doing and ends."""
        self._scripts, self._serial = [], itertools.count()
        graph.node.create_timer(0.05, self._advance)

    def start(self, name, parameters, namespace=""):
        script = SCRIPT if name == "policy_executor" else None
        return self.graph.start(name, {"knowledge": self.path, **parameters}, {}, namespace, script)

    def add(self, script):
        self._scripts.append(script)

    def close(self):
        self.open = False
        self.graph.wait_for(lambda: not self._scripts, "everyone to finish")

    def teacher(self, desk, share_of_demonstrations):
        while self.open:
            shows = self.rng.random() < share_of_demonstrations
            yield from self.demonstrate(desk) if shows else self.run(desk)

    def critic(self, name, desks, period):
        while self.open:
            yield from pause(self.rng.expovariate(1 / period))
            yield from self.criticise(self.rng.choice(desks), name)

    def demonstrate(self, desk):
        yield from desk.put_back()
        started = yield from desk.call(desk.start, StartDemo.Request(teacher="ana"))
        if started and started.success:
            for _ in range(self.rng.randint(8, 15)):
                desk.teleop.publish(command(0.5 + next(self._serial) / 2**16))  # no two are alike
                yield from pause(0.1)
            desk.teleop.publish(command(0))
        stopped = yield from desk.call(desk.stop, StopDemo.Request())
        if stopped and stopped.success:
            self.demonstrations.add(stopped.id)

    def run(self, desk, **goal):
        yield from desk.put_back()
        robot = desk.robot
        handle = yield from answer(robot.action.send_goal_async(Execute.Goal(**goal)))
        if handle:
            result = handle.get_result_async()
            while (
                yield from until(lambda: robot.states[1:] or result.done(), PATIENCE)
            ) and not result.done():
                self.runs |= {state.id for state in robot.states if state.id}
                del robot.states[:-1]
                yield
            return result.result().result if result.done() else None

    def criticise(self, desk, name):
        """The same critique is sent until it is answered, as a careful client does."""
        label = f"critique {next(self._serial)}"
        critique = Critique(teacher=name, score=self.rng.uniform(-1, 1), id=label, comment=label)
        while not (
            response := (yield from desk.call(desk.submit, SubmitCritique.Request(critique=critique)))
        ):
            pass
        if response.answer.accepted:
            self.critiques.add(label)

    def require_intact(self):
        """An accepted critique is in the file at every moment. The rest may still be with its sender."""
        with contextlib.closing(sqlite3.connect(self.path, timeout=30)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert self.critiques <= self._ids()

    def require_all_kept_once(self, desks):
        graph = self.graph

        def is_delivered():
            graph.pause(0.2)
            return self.demonstrations | self.runs <= self._ids()

        graph.wait_for(is_delivered, "every acknowledged demonstration and run to be in the file")
        self.require_intact()
        said = Counter(critique.comment for critique in stored(self.path, entries.Critique))
        shown = Counter(demo.commands.max() for demo in stored(self.path, entries.Demonstration))
        assert set(said.values()) | set(shown.values()) == {1}

        def agree():
            """With a replay of the whole record from nothing."""
            truth = digest(taught(*stored(self.path, entries.Entry)).policy())
            names = [f"{desk.prefix}test/digest" for desk in desks]
            return all(graph.call(Trigger, name, Trigger.Request()).message == truth for name in names)

        graph.wait_for(agree, "each executor to have the file's knowledge")

    def _ids(self):
        with contextlib.closing(sqlite3.connect(Path(self.path), timeout=30)) as database:
            return {id for (id,) in database.execute("SELECT id FROM record")}

    def _advance(self):
        self._scripts = [script for script in self._scripts if next(script, "ended") is None]


class Desk:
    """One robot, and the means to teach it."""

    def __init__(self, graph, namespace=""):
        self.prefix = prefix = namespace and f"{namespace}/"
        self.robot, node = HallwayRobot(graph, prefix=prefix), graph.node
        self.teleop = node.create_publisher(Twist, f"{prefix}cmd_vel", 10)
        self.start = node.create_client(StartDemo, f"{prefix}ddl/start_demo")
        self.stop = node.create_client(StopDemo, f"{prefix}ddl/stop_demo")
        self.submit = node.create_client(SubmitCritique, f"{prefix}ddl/submit_critique")

    def call(self, service, request):
        response = yield from answer(future := service.call_async(request))
        service.remove_pending_request(future)
        return response

    def put_back(self):
        robot = self.robot
        robot.commands.clear()
        robot.feedback.clear()
        robot.x = robot.y = robot.yaw = 0.0
        yield from pause(0.2)
