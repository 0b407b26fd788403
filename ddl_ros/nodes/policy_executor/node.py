"""policy_executor: drives the robot, with one command for each scan of a run, and stops it."""

from __future__ import annotations

import time
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Empty, String
from std_srvs.srv import Trigger

from ddl_ros.errors import Refusal
from ddl_ros.msg import Presence
from ddl_ros.nodes.policy_executor.action_server import RUN_RECEIPT_TIMEOUT, ExecuteAction, Request
from ddl_ros.nodes.policy_executor.departure import Departure, resumed
from ddl_ros.nodes.policy_executor.driving import Driving
from ddl_ros.nodes.policy_executor.itinerary import Itinerary
from ddl_ros.nodes.policy_executor.latest_odometry import LatestOdometry
from ddl_ros.nodes.policy_executor.policy_sync import PolicySync
from ddl_ros.nodes.policy_executor.preconditions import Readiness
from ddl_ros.nodes.policy_executor.run_reporter import RunReports
from ddl_ros.perception.view import Scan, view_of
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.ros.clock import instant, spin_for, wall_timer
from ddl_ros.ros.emergency_stop import notes_of, take_charge
from ddl_ros.ros.graph import GRAPH_PERIOD
from ddl_ros.ros.heartbeat import starter_of
from ddl_ros.ros.parameters import declare_settings
from ddl_ros.ros.qos import LATCHED, sensor_qos
from ddl_ros.ros.spin import run_node
from ddl_ros.ros.topics.cmd_vel import CommandTopics
from ddl_ros.ros.topics.sensors import BumperTopic, LidarTopic, OdometryTopic
from ddl_ros.runtime.processes.launch_roster import Company, launch_folder
from ddl_ros.runtime.rate_monitor import BURST
from ddl_ros.runtime.takeover import Handover, is_correction
from ddl_ros.runtime.timeouts import HUNG, LONGEST_CHECK, RunWatch

FIRST_POSE = 1.0  # s that a run to a given position waits for odometry
OVERRULED = "the watchdog or `ddl stop` stopped the robot"
KEYS = ("robot", "perception", "policy", "guard", "run", "topics", "timeouts", "environment", "learn")


class PolicyExecutor(Node):
    def __init__(self) -> None:
        super().__init__("policy_executor")
        self._settings = settings = declare_settings(self, *KEYS)
        self._request: Request | None = None
        self._departure: Departure | None = None
        self._driving: Driving | None = None
        self._latest: Itinerary | None = None  # of which a run began, so that it can be resumed
        self._handover: Handover | None = None
        self._motion = LatestOdometry(settings.robot)

        # What stops the robot is subscribed first, and so is served before a scan that waits beside it.
        self.create_subscription(String, "ddl/watchdog", self._on_watchdog, LATCHED)
        self._commands = CommandTopics(self, settings.topics, sends=True, on_teleop=self._on_teleop)
        self._odometry = OdometryTopic(self, settings.topics, self._on_odometry, depth=1)
        self._lidar = LidarTopic(self, settings.topics, self._on_scan, depth=1)
        self._lidar.wanted = False
        self._bumper = BumperTopic(self, settings.topics, self._lidar.time)
        self.create_subscription(Empty, "ddl/contact", self._on_contact, 10)
        self.create_subscription(Presence, "ddl/presence", self._on_presence, sensor_qos(10))
        self._policy_sync = PolicySync(self, settings)
        self._reports = RunReports(self, settings, self._policy_sync) if settings.learn else None
        self._readiness = Readiness(
            self, settings, self._policy_sync, self._commands, self._lidar, self._on_watched
        )
        self._notes, self._halt = notes_of(self), take_charge(self, settings.topics, self._commands)
        self._bunch = wall_timer(self, BURST, self._drive, running=False)
        self._checks = wall_timer(self, LONGEST_CHECK, self._check, running=False)
        wall_timer(self, GRAPH_PERIOD, self._refresh_graph)
        self.create_service(Trigger, "ddl/stop", self._on_stop)
        self._action = ExecuteAction(self, self._on_request, self._on_cancel)

    def on_shutdown(self) -> None:
        self._end("stopped", "the executor was shut down")
        spin_for(self, RUN_RECEIPT_TIMEOUT + 1, until=lambda: not self._action.unanswered)
        if self._reports:
            self._reports.flush()
        self.executor.spin_once(timeout_sec=0)

    def before_suspension(self) -> None:
        self._end("stopped", "the executor was suspended")

    # Beginning a run

    def _on_request(self, request: Request) -> None:
        if self._request:
            raise Refusal("a run is already under way")
        if request.goal.resume:
            request.itinerary = resumed(self._latest)
        self._request, self._departure, self._handover = request, Departure(), None
        self._refresh_graph()
        self._lidar.wanted = self._odometry.wanted = True
        self._checks.reset()

    def _may_begin(self, request: Request, waited: float) -> bool:
        order = request.itinerary.order if request.itinerary else request.order
        if order.goal and waited < FIRST_POSE and not self._motion.pose(self._lidar.time()):
            return False
        return self._lidar.rhythm.is_known and not self._readiness.unmet_precondition(waited)[0]

    def _prepare(self, request: Request, departure: Departure, scan: Scan | Refusal) -> None:
        if isinstance(scan, Refusal):
            if departure.loop or request.has_begun:  # one bad scan is no reason to give up
                return
            raise scan
        settings, policy = self._settings, self._policy_sync.policy
        assert policy
        itinerary = request.itinerary or Itinerary(policy, request.order, settings.environment)
        request.itinerary = itinerary
        if departure.is_ready(itinerary, policy, scan, self._lidar.mount(), settings.robot.mount):
            self._begin(request, itinerary, departure)

    def _begin(self, request: Request, itinerary: Itinerary, departure: Departure) -> None:
        settings, loop = self._settings, departure.loop
        assert loop
        self._departure, self._latest = None, itinerary
        if self._reports:
            self._reports.begin(loop)
        to = f" to {loop.destination}" if itinerary.order.is_errand and loop.destination else ""
        self.get_logger().info(f"A run{to} has begun, with a time limit of {loop.time_limit:.0f} s.")
        for warning in filter(None, (self._bumper.error, self._commands.mismatch())):
            self.get_logger().warning(f"{warning}.")
        self._halt.cancel()
        self._notes.set_moving("run", True)
        guarded, starter = settings.timeouts.executor > 0, starter_of(bytes(request.handle.goal_id.uuid))
        watch = RunWatch(
            settings.timeouts, self._lidar.rhythm, settings.learn, instant(self), guarded, starter
        )
        self._driving = Driving(loop, itinerary, watch, departure.mount, Company(launch_folder()))
        self._bumper.touching()  # what was touched before the run does not count
        self._checks.timer_period_ns = round(1e9 * self._lidar.rhythm.check_period)
        request.begin(self._driving, self._reports.next_number if self._reports else 0)

    # Driving

    def _on_scan(self, scan: Scan | Refusal) -> None:
        request, departure, lidar = self._request, self._departure, self._lidar
        if request and departure and self._may_begin(request, departure.waited):
            try:
                self._prepare(request, departure, scan)
            except Refusal as refusal:
                self._end("refused", str(refusal))
        if not (driving := self._driving):
            return
        if isinstance(scan, Refusal):
            driving.error = f" ({scan})"
            return
        view, driving.error = view_of(scan, driving.mount), ""
        if driving.watch.accepts_scan(lidar.arrival, lidar.age) and driving.watch.may_drive:
            driving.view = view
            if not lidar.rhythm.is_bunched:
                self._drive()
            elif self._bunch.is_canceled():  # only the last of a bunch shows where the robot is
                self._bunch.reset()

    def _drive(self) -> None:
        self._bunch.cancel()
        driving = self._driving
        if not driving or driving.view is None or driving.watch.has_hung(instant(self)):
            return
        loop, view, driving.view = driving.loop, driving.view, None
        now, touching = self._lidar.time(), self._bumper.touching()
        if driving.is_waiting:
            if now >= driving.leaves_at:
                self._go_on(driving)
            return
        pose = self._motion.pose(now)
        command = loop.step(now, view, self._motion.velocity(now), touching, pose, self._scan_age(now))
        driving.itinerary.note_origin(loop)
        if loop.ending:
            self._conclude(driving, now)
            return
        self._commands.send(command)
        driving.obedience.sent(now, command, view, pose, bool(touching))
        if driving.checked:  # keeps the checks between the scans, unless that would starve them
            driving.checked = False
            self._checks.reset()

    def _scan_age(self, now: float) -> float:
        """Odometry is the better clock: the base's measured response holds whatever delays them both."""
        lidar = self._lidar
        lead = self._motion.lead_over(lidar.stamp, None if self.get_clock().ros_time_is_active else now)
        age = lidar.age if lead is None and lidar.rhythm.is_in_step else lead
        return max((age or 0.0) - lidar.sweep / 2, 0.0)

    def _check(self) -> None:
        request, departure, driving, now = self._request, self._departure, self._driving, instant(self)
        if request and driving:
            if trouble := driving.watch.trouble(now) or driving.company.loss():
                self._end("fault", trouble + driving.error)
                return
            driving.checked = True
            if driving.watch.must_hold(now):
                self._commands.stop()
            if self._reports:
                request.state.number = self._reports.next_number
            request.announce(driving, self._motion.pose(self._lidar.time()))
        elif request and departure:
            self._refresh_graph()
            if departure.loop or request.has_begun:
                request.tell_of_search()
            reason, patience = self._readiness.unmet_precondition(departure.waited)
            if departure.stalled > patience:
                self._end("refused", reason or f"there is no scan to drive by: {self._lidar.silence()}")

    def _refresh_graph(self) -> None:
        self._commands.refresh_graph()
        self._bumper.refresh_graph()

    def _on_odometry(self, velocity: Twist2D, pose: Pose2D, stamp: float) -> None:
        self._motion.heard(self._lidar.time(), velocity, pose, stamp)

    def _on_contact(self, _: Empty) -> None:
        if self._driving and not self._driving.is_waiting:
            self._driving.loop.mark_contact()

    def _on_presence(self, presence: Presence) -> None:
        if self._driving and presence.run == self._driving.loop.id:
            self._driving.watch.answered(presence.name, instant(self))

    def _on_watched(self, run: str) -> None:
        if self._driving and run == self._driving.loop.id:
            self._driving.watch.watchdog_answered(instant(self))

    # Ending a run

    def _on_teleop(self, command: Twist2D, marked: bool) -> None:
        if self._commands.own.claim(command, marked):
            if self._handover and self._handover.must_repeat(command, time.monotonic()):
                self._commands.send(self._handover.command)
            return
        zeros, now = self._readiness.idle_zeros, time.monotonic()
        idle = not any(command) and zeros.are_streaming(now)
        if not marked:
            zeros.heard(command, now)
        if self._handover:
            self._handover.command = command
        elif marked and not any(command):  # it may overtake the watchdog's own message
            self._on_overruled()
        elif idle:
            return
        elif self._request and (self._request.has_begun or any(command)):
            if self._request.has_begun and self._commands.shared:
                self._handover = Handover(command, time.monotonic())
            self._end("takeover", f"a teacher took over on {self._commands.teleop_name}")

    def _on_watchdog(self, run: String) -> None:
        if self._request and run.data == self._request.state.id:
            self._on_overruled()

    def _on_overruled(self) -> None:
        if self._request and self._request.has_begun:
            has_hung = self._driving and self._driving.watch.has_hung(instant(self))
            self._end("fault", HUNG if has_hung else OVERRULED)

    def _on_cancel(self, handle: Any) -> None:
        if self._request and self._request.handle is handle:
            self._end("stopped", "the run was cancelled")

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        message = "Stopped the run." if self._request else "No run is under way."
        if not self._driving:  # someone else may have left the robot moving
            self._handover = None
            self._commands.refresh_graph()
            self._commands.stop()
        self._end("stopped", "a stop was asked for")
        return Trigger.Response(success=True, message=message)

    def _conclude(self, driving: Driving, now: float) -> None:
        """The loop has come to its own end. On an errand, the next run follows if that was its goal."""
        loop, itinerary = driving.loop, driving.itinerary
        driving.blame_base(self.resolve_topic_name(self._settings.topics.cmd_vel))
        if loop.ending == "goal":
            itinerary.arrived(loop.destination)
        if loop.ending != "goal" or itinerary.is_done:
            self._end(loop.ending, loop.reason)
            return
        self._commands.stop()
        if itinerary.order.wait:
            driving.leaves_at = now + itinerary.order.wait
        else:
            self._go_on(driving)

    def _go_on(self, driving: Driving) -> None:
        assert self._request
        self._driving = None
        self._report(self._request, driving)
        self._departure = Departure(driving.loop)

    def _end(self, ending: str, reason: str) -> None:
        """Stop the robot first, and then tell everyone. Does nothing when idle."""
        request, driving = self._request, self._driving
        if driving and self._handover:
            self._commands.send(self._handover.command)
        elif driving:
            self._commands.stop()
        self._request = self._departure = self._driving = None
        self._checks.cancel()
        if request and driving:
            driving.loop.end(ending, reason)
            self._report(request, driving)
        if request:
            if request.has_begun and not (driving and driving.loop.ending == ending):
                self.get_logger().info(f"The errand ended ({ending}) between two runs: {reason}.")
            request.answer(ending, reason)
        self._lidar.wanted = self._odometry.wanted = False

    def _report(self, request: Request, driving: Driving) -> None:
        self._notes.set_moving("run", False)
        request.announce(driving, self._motion.pose(self._lidar.time()), is_over=True)
        run, state = driving.loop.report(), request.state
        self.get_logger().info(f"The run ended ({run.ending}) after {run.duration:.1f} s: {run.reason}.")
        on_recorded = request.ended(run)
        if self._reports:
            self._reports.send(run, state.teacher if is_correction(state) else "", on_recorded)


def main() -> None:
    run_node(PolicyExecutor)
