"""simulator: the built-in simulator, on the same topics as a robot, in real time or in lock-step."""

from __future__ import annotations

from builtin_interfaces.msg import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool

from ddl_ros.msg import RecorderState
from ddl_ros.nodes.simulation.base import SimulatedBase
from ddl_ros.nodes.simulation.messages import SimMessages
from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.ros.clock import wall_timer
from ddl_ros.ros.spin import run_node

STEPS_PER_SCAN = 4  # in real time, so that /clock is finer than the scans
ANSWER_WAIT = 1.0  # s that a moving robot waits in lock-step for the answer to a scan


class SimulatorNode(SimulatedBase):
    def __init__(self) -> None:
        super().__init__("simulator")
        settings = self._settings
        self._lockstep = settings.simulator.lockstep
        self._messages = SimMessages(self._simulator)
        self._messages.scan(Time())  # the first takes seconds to compile
        self._steps_per_scan = 1 if self._lockstep else STEPS_PER_SCAN
        self._period = 1 / settings.robot.lidar.rate / self._steps_per_scan
        self._steps, self._resets, self._contacts = 0, 1, 0
        self._command = STOP
        self._take_commands()
        self._timer = wall_timer(self, self._period, self._step)
        pace = "lock-step" if self._lockstep else "real time"
        self.get_logger().info(f"Simulating {settings.simulator.scenario}, in {pace}.")

    def _drive(self, command: Twist2D) -> None:
        self._command = command
        if self._lockstep:
            self._step()

    def _step(self) -> None:
        self._simulator.step(self._command, self._period)
        self._steps += 1
        time = self._steps * self._period
        stamp = _stamp(time)
        self._clock_topic.publish(Clock(clock=stamp))
        if self._steps % self._steps_per_scan == 0:
            contacts = self._simulator.contacts
            self._bumper.publish(Bool(data=self._simulator.touching or contacts > self._contacts))
            self._contacts = contacts
            self._publish_odometry(self._messages.odometry(stamp))
            self._publish_scan(self._messages.scan(_stamp(max(time - self._simulator.lidar.age, 1e-3))))
            self._truth.publish(self._messages.truth(time, self._resets))
        if self._lockstep:
            self._wait_for_answer()

    def _wait_for_answer(self) -> None:
        """With nobody driving, lock-step goes on in real time, so that there are scans to begin with."""
        self._timer.timer_period_ns = round(1e9 * (ANSWER_WAIT if any(self._command) else self._period))
        self._timer.reset()

    def _on_recording(self, state: RecorderState) -> None:
        """A correction is driven in the world of the run that it corrects."""
        self._simulator.place(self._scenario.arrangement(teaching=state.recording and not state.corrects))
        super()._on_recording(state)

    def _put_back(self) -> None:
        self._simulator.reset()
        self._command, self._contacts = STOP, 0
        self._resets += 1
        if self._lockstep:
            self._wait_for_answer()


def _stamp(time: float) -> Time:
    seconds, nanoseconds = divmod(round(time * 1e9), 10**9)
    return Time(sec=seconds, nanosec=nanoseconds)


def main() -> None:
    run_node(SimulatorNode)
