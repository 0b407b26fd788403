"""A bag becomes a demonstration."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass, field

from ddl_ros.bags import exported
from ddl_ros.bags.bag import Bag
from ddl_ros.bags.playback import RUN_STATE, Playback, frame_of
from ddl_ros.bags.transforms import mount_in
from ddl_ros.errors import Refusal
from ddl_ros.learning.record import Demonstration
from ddl_ros.learning.recording import Recording
from ddl_ros.learning.summary import Summary
from ddl_ros.perception.robot import Mount, Robot
from ddl_ros.perception.topics import (
    COMMAND,
    ODOMETRY,
    SCAN,
    Role,
    absolute,
    candidates,
    choose,
    namespace_of,
)

Progress = Callable[[int, int], object]
"""Is told how many scans have been read, and how many there are."""


@dataclass(frozen=True)
class ImportOptions:
    """What a bag does not say itself. Topics left empty are chosen from the bag."""

    teacher: str = ""
    robot: Robot = field(default_factory=Robot)
    environment: str = "real"
    scan: str = ""
    cmd_vel: str = ""
    odom: str = ""
    """Or "none", to do without."""


def read_demonstration(
    bag: Bag, options: ImportOptions, progress: Progress = lambda done, total: None
) -> tuple[Demonstration, Summary]:
    """Pair a bag's scans and commands. The ID follows from the messages, whatever file they are in."""
    if exported.LABEL in bag.topics:
        return exported.read(bag, options.teacher)
    if not options.teacher:
        raise Refusal("say whose driving this is, with --teacher")
    scan, command, odometry = _choose_topics(bag, options)
    frame = frame_of(bag, scan)
    mount = mount_in(bag, scan, frame)
    topics = [scan, command, odometry, *_run_topics(bag, scan)]
    for as_written in (True, False):
        playback = Playback(bag, frame, Recording(options.robot, mount))
        playback.play(bag.messages(topics, as_written), lambda done: progress(done, bag.count(scan)))
        if playback.in_order:
            break
    try:
        demonstration, summary = playback.recording.finish(
            options.teacher, id=playback.fingerprint(), environment=options.environment, source=bag.name
        )
    except Refusal as refusal:
        raise Refusal(f"{refusal} (read {scan} and {command}); {bag.contents()}") from None
    mounting = f"{_in_words(playback.recording.mount)} ({'from' if mount else 'not in'} TF)"
    notes = [
        *summary.notes,
        *(note for part in bag.parts for note in part.notes),
        *playback.notes(),
        f"read {scan} and {command}, with {odometry or 'no odometry'}",
        f"lidar: {demonstration.coverage}; {mounting}",
    ]
    return demonstration, dataclasses.replace(summary, notes=tuple(notes))


def _choose_topics(bag: Bag, options: ImportOptions) -> tuple[str, str, str | None]:
    if not bag.topics:
        raise Refusal("the bag holds no messages")
    scan = _topic(bag, SCAN, options.scan, "--scan", beside=options.cmd_vel)
    if not scan:
        raise Refusal(f"the bag holds no sensor_msgs/LaserScan messages; {bag.contents()}")
    command = _topic(bag, COMMAND, options.cmd_vel, "--cmd-vel", beside=scan)
    steering = [name for name, types in bag.topics.items() if any("Ackermann" in kind for kind in types)]
    # On a car, a twist by any name but a command's is a measurement.
    if steering and not options.cmd_vel and "cmd" not in (command or ""):
        raise Refusal(
            f"the commands on {', '.join(steering)} are Ackermann steering, and only differential and "
            f"holonomic bases, driven by Twist or TwistStamped, can be taught; {bag.contents()}"
        )
    if not command:
        raise Refusal(f"the bag holds no Twist or TwistStamped commands; {bag.contents()}")
    odometry = None if options.odom == "none" else _topic(bag, ODOMETRY, options.odom, "--odom", beside=scan)
    return scan, command, odometry


def _topic(bag: Bag, role: Role, given: str, option: str, beside: str) -> str | None:
    if not given:
        # What lies beside another robot's lidar is that robot's.
        others = {namespace_of(topic) for topic in candidates(SCAN, bag.topics) if role is not SCAN}
        foreign = tuple(namespace for namespace in others if not beside.startswith(namespace))
        own = {topic: types for topic, types in bag.topics.items() if not topic.startswith(foreign)}
        return choose(role, own, option, beside)
    if absolute(given) not in candidates(role, bag.topics):
        raise Refusal(f"{option}: the bag holds no {role.noun} messages on {given}; {bag.contents()}")
    return absolute(given)


def _run_topics(bag: Bag, scan_topic: str) -> list[str]:
    """Where this robot's executor said when it was driving."""
    return [
        topic
        for topic, types in bag.topics.items()
        if RUN_STATE in types and scan_topic.startswith(namespace_of(topic.removesuffix("/run")))
    ]


def _in_words(mount: Mount) -> str:
    place = f"mounted at x {mount.x:.3g} m, y {mount.y:.3g} m, yaw {math.degrees(mount.yaw):.0f} degrees"
    return place + ", upside down" * mount.upside_down
