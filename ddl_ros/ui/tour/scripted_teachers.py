"""Scripted teachers at the controls of a live session, on the topics and services that people use."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import GetParameters
from rclpy.action import ActionClient
from std_srvs.srv import Trigger

from ddl_ros import msg
from ddl_ros.action import Execute
from ddl_ros.data.entries import Critique
from ddl_ros.errors import Refusal
from ddl_ros.ros.blocking_client import Client
from ddl_ros.sim.demonstration import scripted_driver
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.teacher_spec import Teacher
from ddl_ros.sim.teachers.ground_truth import Onlooker, Sight
from ddl_ros.srv import StartDemo, StopDemo

TELEOP_TOPIC = "teleop"
ATTEMPTS = 3  # that a teacher gets for each demonstration
LONGEST_DRIVE = 600.0  # s of wall time


class Seen:
    """A SimTruth message, with the part of a `Simulator`'s face that teachers and onlookers use."""

    def __init__(self, truth: msg.SimTruth) -> None:
        self.time, self.contacts, self.pose = truth.time, truth.contacts, tuple(truth.pose.tolist())
        self.people = [tuple(truth.people[at : at + 3]) for at in range(0, len(truth.people), 3)]
        self._nearest = truth.clearance, truth.bearing

    def clearance(self) -> tuple[float, float]:
        return self._nearest


class Classroom:
    def __init__(self, client: Client, scenario: Scenario) -> None:
        self._client, self._scenario = client, scenario
        self._truths = client.listen(msg.SimTruth, "sim/truth", 1000)
        self._answers = client.listen(msg.CritiqueAnswer, "ddl/answers", 1000)
        self._teleop = client.node.create_publisher(Twist, TELEOP_TOPIC, 10)
        self._critiques = client.node.create_publisher(msg.Critique, "ddl/critique", 1000)
        self._execute = ActionClient(client.node, Execute, "ddl/execute")

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return float(self._truths[-1].time)

    def can_watch(self) -> bool:
        """Whether the simulator and the executor can be reached."""
        return bool(self._truths and self._execute.server_is_ready())

    def is_ready(self) -> bool:
        """Whether the recorder and the critique server can be reached too."""
        return bool(
            self.can_watch()
            and self._teleop.get_subscription_count() >= 3
            and self._critiques.get_subscription_count()
        )

    def demonstrate(
        self, teacher: Teacher, rng: np.random.Generator, side_trip: bool = False
    ) -> StopDemo.Response:
        """One demonstration, which is discarded if the teacher does not get to its end."""
        client, scenario, trip = self._client, self._scenario, self._scenario.side_trip
        from_place, to_place = (trip.start, trip.end if side_trip else trip.goal) if trip else ("", "")
        if side_trip:
            scenario = scenario.for_side_trip()
            teacher = scenario.teacher(teacher.name)
        driver = scripted_driver(scenario, teacher, rng)
        seen: Any = self._put_back()
        start = StartDemo.Request(teacher=teacher.name, from_place=from_place)
        _succeeded(client.call(StartDemo, "ddl/start_demo", start))
        began, command = seen.time, Twist()
        while not driver.arrived and seen.time - began < driver.patience:
            self._truths.clear()
            self._let_the_recorder_catch_up()
            seen = Seen(client.wait_for(lambda: self._truths, "the simulator's next step")[-1])
            command.linear.x, command.linear.y, command.angular.z = map(
                float, driver.command(seen.time - began, seen.pose, seen.people)
            )
            self._teleop.publish(command)
        stop = StopDemo.Request(discard=not scenario.at_goal(seen.pose), to_place=to_place)
        return _succeeded(client.call(StopDemo, "ddl/stop_demo", stop))

    def watch(self, evaluation: bool) -> tuple[Execute.Result, Sight]:
        """One run, as the robot reports it and as the teachers see it."""
        self._put_back()
        resets = self._truths[-1].resets
        result = self._ask(Execute.Goal(evaluation=evaluation))
        self._client.wait_for(lambda: self._truths[-1].resets > resets, "the robot to be put back")
        seen: list[Any] = [Seen(truth) for truth in self._truths if truth.resets == resets]
        moved = next((step for step, each in enumerate(seen) if each.pose != seen[0].pose), 1)
        onlooker = Onlooker()
        for each in seen[moved - 1 :]:
            onlooker.look(each)
        return result, onlooker.sight(result.reached_goal and self._scenario.at_goal(seen[-1].pose))

    def send(self, places: Sequence[str], on_state: Callable[[msg.RunState], None]) -> tuple[Any, Seen]:
        """An errand from the start. Gives its result, and the truth at its end."""
        self._put_back()
        result = self._ask(Execute.Goal(to=places), lambda message: on_state(message.feedback.state))
        return result, Seen(self._truths[-1])

    def say(self, critiques: Sequence[Critique], run: int) -> list[msg.CritiqueAnswer]:
        """Publish critiques of a run, and wait for their answers."""
        self._answers.clear()
        for critique in critiques:
            times = {name: getattr(critique, name) or 0.0 for name in ("start", "end", "moment")}
            words = {name: getattr(critique, name) for name in ("id", "teacher", "advice")}
            self._critiques.publish(msg.Critique(run=run, score=float(critique.score), **times, **words))
        self._client.wait_for(lambda: len(self._answers) >= len(critiques), "the answers to the critiques")
        return list(self._answers)

    def _ask(self, goal: Execute.Goal, on_feedback: Callable[[Any], None] | None = None) -> Any:
        accepted = self._execute.send_goal_async(goal, on_feedback)
        self._client.wait_for(accepted.done, "the executor to accept a run")
        outcome = accepted.result().get_result_async()
        self._client.wait_for(outcome.done, "the run to end", LONGEST_DRIVE)
        result = outcome.result().result
        if result.ending == "refused":
            raise Refusal(result.reason)
        return result

    def _let_the_recorder_catch_up(self) -> None:
        """Lock-step waits for the teacher alone, and would leave a busy recorder many scans behind.

        A node takes one waiting message from each topic in the turn in which it answers a call.
        """
        self._client.call(GetParameters, "demo_recorder/get_parameters", GetParameters.Request())

    def _put_back(self) -> Seen:
        """Have the robot put on the start, once the simulator has heard that it is free."""
        client = self._client
        client.wait_for(lambda: client.call(Trigger, "sim/reset", Trigger.Request()).success, "a reset")
        # The first message after the answer may still have been sent before it.
        self._truths.clear()
        client.wait_for(lambda: len(self._truths) >= 2, "the simulator's next step")
        del self._truths[:-1]
        return Seen(self._truths[-1])


def _succeeded(response: Any) -> Any:
    if not response.success:
        raise Refusal(response.message)
    return response
