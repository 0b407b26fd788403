"""Finds the bags among files and folders, and joins the parts of a split one."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from ddl_ros.bags.readers import Message, Storage
from ddl_ros.errors import Refusal
from ddl_ros.robot.topic_roles import absolute

BAG_FILE = re.compile(
    r"(?P<stem>[^.].*?)((_?\d{4}(-\d\d){5})?_(?P<part>\d+))?(?P<kind>\.bag|\.db3|\.mcap)(\.zstd?|\.active)?",
    re.IGNORECASE,
)
SEAM = 2 * 10**9  # ns by which the parts of one recording may miss or overlap each other


class Bag:
    """One recording, in one or more open files."""

    def __init__(self, parts: Sequence[Storage]) -> None:
        self.parts = parts
        self.name = _name(parts[0].path)
        self.topics: dict[str, set[str]] = {}
        """The types on each topic that has messages, under its absolute name."""
        for part in parts:
            for connection in part.connections:
                self.topics.setdefault(absolute(connection.topic), set()).add(connection.msgtype)
        self.is_ros1 = parts[0].is_ros1

    def messages(self, topics: Iterable[str | None], as_written: bool = False) -> Iterator[Message]:
        """The messages on these topics, in the order of their times or else as they were written."""
        topics = set(topics)
        return itertools.chain.from_iterable(
            part.messages([c for c in part.connections if absolute(c.topic) in topics], as_written)
            for part in self.parts
        )

    def count(self, topic: str) -> int:
        """The number of messages on a topic."""
        return sum(c.msgcount for part in self.parts for c in part.connections if absolute(c.topic) == topic)

    def contents(self) -> str:
        """The topics found, for a refusal."""
        listed = [f"{name} ({', '.join(sorted(types))})" for name, types in sorted(self.topics.items())]
        return "topics found: " + (", ".join(listed).replace("/msg/", "/") or "none")


def find_files(paths: Iterable[Path]) -> list[list[Path]]:
    """The files at or under these paths. Those that are named like the parts of one bag come together."""
    groups: dict[object, dict[int, Path]] = {}
    for path in paths:
        if not path.exists():
            raise Refusal(f"{path} does not exist")
        folder = path.parent if path.name == "metadata.yaml" else path
        files = sorted(filter(_is_bag_file, folder.rglob("*"))) if folder.is_dir() else [path]
        if not files:
            raise Refusal(f"{folder} holds no .bag, .db3 or .mcap file")
        for file in files:
            name = BAG_FILE.fullmatch(file.name)
            if name and name["part"]:
                series = (file.parent.resolve(), name["stem"], name["kind"])
                earlier = groups.setdefault(series, {}).setdefault(int(name["part"]), file)
                if file.name.startswith(earlier.name):  # the file itself, or a compressed copy beside it
                    continue
            groups.setdefault(file.resolve(), {0: file})
    return [[parts[number] for number in sorted(parts)] for parts in groups.values()]


def open_bags(files: Sequence[Path], stack: ExitStack) -> list[Bag]:
    """Open one group from `find_files`. It is one bag as far as each file carries on from the one before."""
    parts = [Storage(file, stack) for file in files]
    parts = [part for part in parts if part.connections] or parts[:1]
    bags = [parts[:1]]
    for part in parts[1:]:
        pause = part.start - bags[-1][-1].end
        if pause >= -SEAM and (pause <= SEAM or _has_own_folder(part.path)):
            bags[-1].append(part)
        else:
            bags.append([part])
    return [Bag(parts) for parts in bags]


def _is_bag_file(path: Path) -> bool:
    return bool(BAG_FILE.fullmatch(path.name)) and path.is_file()


def _has_own_folder(file: Path) -> bool:
    """Whether the file lies where `ros2 bag record` put it."""
    return (file.parent / "metadata.yaml").exists() or file.name.startswith(f"{file.parent.resolve().name}_")


def _name(file: Path) -> str:
    folder = file.parent.resolve().name
    name = folder if ".bag" not in file.suffixes and _has_own_folder(file) else f"{folder}/{file.name}"
    return name.encode(errors="replace").decode()
