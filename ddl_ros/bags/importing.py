"""A bag becomes a demonstration."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ddl_ros.bags import mcap_format
from ddl_ros.bags.bag import Bag
from ddl_ros.bags.bag_player import TWIST, BagPlayer
from ddl_ros.bags.raw_messages import UNREADABLE, wire_of
from ddl_ros.bags.run_states import RUN_STATE
from ddl_ros.bags.transforms import odometry_in
from ddl_ros.data.entries import Demonstration
from ddl_ros.errors import Refusal
from ddl_ros.recording.demonstration_builder import Recording
from ddl_ros.recording.summary import Summary
from ddl_ros.robot.model import Mount, Robot
from ddl_ros.robot.topic_roles import (
    COMMAND,
    ODOMETRY,
    SCAN,
    Role,
    absolute,
    candidates,
    choose,
    listed,
    namespace_of,
)

MARKS = ("from_place", "to_place", "one_way")

Progress = Callable[[int, int], object]
"""Is told how many scans have been read, and how many there are."""


@dataclass(frozen=True)
class ImportOptions:
    """What a bag does not say itself. Topics left empty are chosen from the bag."""

    teacher: str = ""
    robot: Robot = field(default_factory=Robot)
    environment: str = "real"
    scan: str = ""
    """One topic, or several with commas between."""
    cmd_vel: str = ""
    odom: str = ""
    """Or "none", to do without."""
    from_place: str = ""
    to_place: str = ""
    one_way: bool = False
    """These three, where given, prevail over what an exported bag says."""


def read_demonstration(
    bag: Bag, options: ImportOptions, progress: Progress = lambda done, total: None
) -> tuple[Demonstration, Summary]:
    """Pair a bag's scans and commands. The ID follows from the messages, whatever file they are in."""
    marks = {name: getattr(options, name) for name in MARKS if getattr(options, name)}
    if mcap_format.LABEL in bag.topics:
        exported, summary = mcap_format.read(bag, options.teacher)
        return dataclasses.replace(exported, **marks), summary
    if not options.teacher:
        raise Refusal("say whose driving this is, with --teacher")
    scans, command, odometry = _choose_topics(bag, options)
    topics, total = [*scans, command, odometry, *_run_topics(bag, scans[0])], sum(map(bag.count, scans))
    for as_written in (True, False):
        playback = BagPlayer(bag, scans, Recording(options.robot))
        playback.play(bag.messages(topics, as_written), lambda done: progress(done, total))
        if playback.in_order:
            break
    read = f"read {', '.join(scans)} and {command or 'no commands'}"
    try:
        demonstration, summary = playback.recording.finish(
            options.teacher,
            id=playback.fingerprint(),
            environment=options.environment,
            source=bag.name,
            **marks,
        )
    except Refusal as refusal:
        raise Refusal(f"{refusal} ({read}); {bag.contents()}") from None
    unread = [topic for topic in candidates(SCAN, _own(bag, scans[0])) if topic not in scans]
    notes = [
        *summary.notes,
        *(note for part in bag.parts for note in part.notes),
        *playback.notes(),
        f"{read}, with {odometry or 'no odometry'}",
        *(f"{topic} was not read; --scan takes several, with commas" for topic in unread if not options.scan),
        f"lidar: {demonstration.coverage}; {'; '.join(_mountings(playback))}",
    ]
    return demonstration, dataclasses.replace(summary, notes=tuple(notes))


def _choose_topics(bag: Bag, options: ImportOptions) -> tuple[list[str], str | None, str | None]:
    if not bag.topics:
        raise Refusal("the bag holds no messages")
    chosen = (_topic(bag, SCAN, given, "--scan", beside=options.cmd_vel) for given in listed(options.scan))
    if not (scans := list(dict.fromkeys(filter(None, chosen)))):
        raise Refusal(f"the bag holds no sensor_msgs/LaserScan messages; {bag.contents()}")
    scan = scans[0]
    command = _topic(bag, COMMAND, options.cmd_vel, "--cmd-vel", beside=scan)
    steering = [name for name, types in bag.topics.items() if any("Ackermann" in kind for kind in types)]
    # On a car, a twist by any name but a command's is a measurement.
    if steering and not options.cmd_vel and "cmd" not in (command or ""):
        raise Refusal(
            f"the commands on {', '.join(steering)} are Ackermann steering, and only differential and "
            f"holonomic bases, driven by Twist or TwistStamped, can be taught; {bag.contents()}"
        )
    odometry = None
    if options.odom != "none":
        odometry = _topic(bag, ODOMETRY, options.odom, "--odom", beside=scan) or odometry_in(bag, scan)
    if not command and not odometry:
        raise Refusal(f"the bag holds no odometry, and no Twist or TwistStamped commands; {bag.contents()}")
    if command and not (odometry or options.cmd_vel or _moves(bag, command)):
        own = _own(bag, scan)
        moving = {topic: own[topic] for topic in candidates(COMMAND, own) if _moves(bag, topic)}
        command = choose(COMMAND, moving, "--cmd-vel", scan) or command
    return scans, command, odometry


def _topic(bag: Bag, role: Role, given: str, option: str, beside: str) -> str | None:
    if not given:
        if role is SCAN:
            return choose(role, bag.topics, f"{option}, or one robot's several with commas between", beside)
        return choose(role, _own(bag, beside), option, beside)
    if absolute(given) not in candidates(role, bag.topics):
        raise Refusal(f"{option}: the bag holds no {role.noun} messages on {given}; {bag.contents()}")
    return absolute(given)


def _own(bag: Bag, scan_topic: str) -> dict[str, set[str]]:
    """The topics that may be this lidar's robot's. What lies beside another robot's lidar is that robot's."""
    others = {namespace_of(topic) for topic in candidates(SCAN, bag.topics)}
    foreign = tuple(namespace for namespace in others if not scan_topic.startswith(namespace))
    return {topic: types for topic, types in bag.topics.items() if not topic.startswith(foreign)}


def _moves(bag: Bag, command_topic: str) -> bool:
    for connection, _, data in bag.messages([command_topic]):
        with suppress(*UNREADABLE):
            wire = wire_of(data, bag.is_ros1)
            if any(wire.twist(data) if connection.msgtype == TWIST else wire.twist_stamped(data)[0]):
                return True
    return False


def _run_topics(bag: Bag, scan_topic: str) -> list[str]:
    """Where this robot's executor said when it was driving."""
    return [
        topic
        for topic, types in bag.topics.items()
        if RUN_STATE in types and scan_topic.startswith(namespace_of(topic.removesuffix("/run")))
    ]


def _mountings(playback: BagPlayer) -> Iterator[str]:
    for source, mount in playback.mounts.items():
        name = f"'{source.frame}' " * (len(playback.mounts) > 1)
        if isinstance(mount, Refusal):
            yield f"left out, as {mount}"
        elif mount:
            yield f"{name}{_in_words(mount)} (from TF)"
        elif playback.joiner.mount():
            yield f"{name}not in TF"
        else:
            yield f"{name}{_in_words(playback.recording.robot.mount)} (not in TF)"


def _in_words(mount: Mount) -> str:
    place = f"mounted at x {mount.x:.3g} m, y {mount.y:.3g} m, yaw {math.degrees(mount.yaw):.0f} degrees"
    return place + ", upside down" * mount.upside_down
