"""Demonstrations and runs as MCAP bags of standard messages, and the way back.

The pairs in such a bag are already decided, so they are read back as they are and not paired again.
"""

from __future__ import annotations

import dataclasses
import json
import math
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.serde import SerdeError

from ddl_ros.arrays import Array
from ddl_ros.bags.bag import Bag
from ddl_ros.bags.raw_messages import wire_of
from ddl_ros.bags.transforms import typestore
from ddl_ros.data.entries import Demonstration, Run, teacher_name
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import BIN, BINS, FARTHEST, Coverage
from ddl_ros.recording.summary import Summary

LABEL = "/ddl/export"
SCAN, COMMAND, VELOCITY = "/scan", "/cmd_vel", "/ddl/velocity"
TYPES = {
    LABEL: "std_msgs/msg/String",
    SCAN: "sensor_msgs/msg/LaserScan",
    COMMAND: "geometry_msgs/msg/Twist",
    VELOCITY: "geometry_msgs/msg/TwistStamped",
}
FORMAT = 1
FIRST_STAMP = 10**9  # ns; a stamp of zero means "unknown" to ROS tools
DETAILS = ("id", "teacher", "robot", "environment", "ends_at_goal", "corrects", "source")
OPTIONAL = {"from_place": str, "to_place": str, "one_way": bool, "kept": list}
"""Further details, with their types in a label that has them."""


def write(drive: Demonstration | Run, folder: Path) -> None:
    """Write a bag folder: a label, then for each row its view as a scan in `base_link`, and its command."""
    stamps = (FIRST_STAMP + np.rint(drive.times * 1e9).astype(np.int64)).tolist()
    columns = {COMMAND: _commands(drive.commands)}
    if drive.views is not None:
        reach = drive.coverage.reach if isinstance(drive, Demonstration) else Coverage.reach
        columns = {SCAN: _scans(stamps, drive.views, reach), **columns}
    if isinstance(drive, Demonstration) and drive.velocities is not None:
        columns[VELOCITY] = _stamped(stamps, _commands(drive.velocities))

    store, writer = typestore(), Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with writer:
        label, *connections = (
            writer.add_connection(topic, TYPES[topic], typestore=store) for topic in (LABEL, *columns)
        )
        text = _make(label.msgtype, json.dumps(_label(drive)))
        writer.write(label, FIRST_STAMP, store.serialize_cdr(text, label.msgtype))
        for stamp, *messages in zip(stamps, *columns.values(), strict=True):
            for connection, message in zip(connections, messages, strict=True):
                writer.write(connection, stamp, store.serialize_cdr(message, connection.msgtype))


def read(bag: Bag, teacher: str = "") -> tuple[Demonstration, Summary]:
    """The demonstration that `write` was given, under `teacher` if one is named. Refuses a run."""
    try:
        label = _read_label(bag)
        details = {name: label[name] for name in DETAILS} | _optional_details(label)
        notes = [f"exported from {label['teacher']}'s demonstration; its pairs are taken as they are"]
        demonstration = Demonstration(
            **{**details, "teacher": teacher_name(teacher or label["teacher"])},
            **_read_columns(bag),
            coverage=Coverage(**label["coverage"]),
            goal_bearings=label["goal_bearings"],
        )
    except Refusal:
        raise
    except (SerdeError, struct.error, LookupError, TypeError, ValueError) as error:
        raise Refusal(f"the bag has {LABEL}, but is not as `ddl export` wrote it ({error!r})") from error
    pairs, moving = len(demonstration), int(demonstration.commands.any(axis=1).sum())
    return demonstration, Summary(pairs, pairs, moving, float(demonstration.times[-1]), notes=tuple(notes))


def _label(drive: Demonstration | Run) -> dict[str, Any]:
    if isinstance(drive, Run):
        names = ("id", "robot", "environment", "ending", "reason", "evaluation")
        return {"format": FORMAT, "kind": "run", **{name: getattr(drive, name) for name in names}}
    return {
        "format": FORMAT,
        "kind": "demonstration",
        **{name: getattr(drive, name) for name in (*DETAILS, *OPTIONAL)},
        "coverage": dataclasses.asdict(drive.coverage),
        "goal_bearings": None if drive.goal_bearings is None else drive.goal_bearings.tolist(),
    }


def _optional_details(label: dict[str, Any]) -> dict[str, Any]:
    details = {name: label[name] for name in OPTIONAL if label.get(name) is not None}
    for name, value in details.items():
        if not isinstance(value, OPTIONAL[name]):
            raise TypeError(f"'{name}' must be a {OPTIONAL[name].__name__}")
    return details


def _read_label(bag: Bag) -> Any:
    store = typestore(bag.is_ros1)
    deserialize: Any = store.deserialize_ros1 if bag.is_ros1 else store.deserialize_cdr
    (label,) = (json.loads(deserialize(data, TYPES[LABEL]).data) for _, _, data in bag.messages([LABEL]))
    if label["format"] != FORMAT:
        raise Refusal(f"the bag was exported in format {label['format']}, and this version reads {FORMAT}")
    if label["kind"] == "run":
        raise Refusal("this is an exported run: the policy's own driving, and no teacher's")
    return label


def _read_columns(bag: Bag) -> dict[str, Any]:
    stamps, views, commands, velocities = [], bytearray(), [], []
    for connection, _, data in bag.messages([SCAN, COMMAND, VELOCITY]):
        wire = wire_of(data, bag.is_ros1)
        if connection.msgtype == TYPES[SCAN]:
            scan, stamp, _ = wire.scan(data)
            stamps.append(stamp)
            views += scan.ranges.astype(np.float16).tobytes()
        elif connection.msgtype == TYPES[COMMAND]:
            commands.append(wire.twist(data))
        else:
            velocities.append(wire.twist_stamped(data)[0])
    return {
        "times": np.round(np.array(stamps) - FIRST_STAMP / 1e9, 9),
        "views": np.frombuffer(views, np.float16).reshape(-1, BINS),
        "commands": commands,
        "velocities": velocities or None,
    }


def _scans(stamps: list[int], views: Array, reach: float) -> Iterator[Any]:
    ranges, no_intensities = views.astype(np.float32), np.empty(0, np.float32)
    # Ranges are from the base's origin, so they can exceed the lidar's own reach.
    farthest = float(ranges[np.isfinite(ranges)].max(initial=0))
    layout = (-math.pi, math.pi - BIN, BIN, 0.0, 0.0, 0.0, min(max(reach, 1.001 * farthest), FARTHEST))
    for stamp, view in zip(stamps, ranges, strict=True):
        yield _make(TYPES[SCAN], _header(stamp), *layout, view, no_intensities)


def _commands(rows: Array) -> Iterator[Any]:
    vector = "geometry_msgs/msg/Vector3"
    for forward, left, turn in rows.tolist():
        yield _make(TYPES[COMMAND], _make(vector, forward, left, 0.0), _make(vector, 0.0, 0.0, turn))


def _stamped(stamps: list[int], twists: Iterator[Any]) -> Iterator[Any]:
    for stamp, twist in zip(stamps, twists, strict=True):
        yield _make(TYPES[VELOCITY], _header(stamp), twist)


def _header(stamp: int) -> Any:
    time = _make("builtin_interfaces/msg/Time", *divmod(stamp, 10**9))
    return _make("std_msgs/msg/Header", time, "base_link")


def _make(kind: str, *fields: Any) -> Any:
    return typestore().types[kind](*fields)
