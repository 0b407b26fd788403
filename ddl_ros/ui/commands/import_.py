"""Import ROS 1, sqlite3 or MCAP bags as a teacher's demonstrations.

Each bag becomes one demonstration. Topics and the lidar's mounting are taken from the bag, and a recording
that is already in the knowledge file is not added again. A bag that is refused does not stop the others.
"""

import argparse
import dataclasses
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ddl_ros.bags.bag import Bag, find_files, open_bags
from ddl_ros.bags.importing import MARKS, ImportOptions, read_demonstration
from ddl_ros.bringup.plan import read_parameter_file
from ddl_ros.data.entries import ENVIRONMENTS, Demonstration, teacher_name
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.learning.history import History
from ddl_ros.perception.features import Perception
from ddl_ros.robot.model import MODELS, Robot
from ddl_ros.runtime.settings.parameter_file import read_sections
from ddl_ros.schema import parse
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.options import add_knowledge_option, place_option
from ddl_ros.ui.writer import Writer, open_writer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("bags", nargs="+", type=Path, metavar="BAG", help="a bag's file or folder, or a folder of bags")
    add("--teacher", metavar="NAME", help="who drove; only bags from `ddl export` know this themselves")
    add_knowledge_option(parser)
    add("--scan", default="", metavar="TOPICS", help="a or a,b (default: the only or the conventional one)")
    add("--cmd-vel", default="", metavar="TOPIC", help="default: the only or the conventional one")
    add("--odom", default="", metavar="TOPIC", help="likewise, or 'none' to do without")
    add("--robot", choices=tuple(MODELS), help="limits and mounting (default: the knowledge file's robot)")
    add("--params-file", type=Path, metavar="FILE", help="take limits and mounting from its robot.* keys")
    add("--namespace", default="", help="the robot's namespace, whose sections of that file apply")
    add("--environment", choices=ENVIRONMENTS, default="real", help="where it was recorded (default: real)")
    add("--from", dest="from_place", type=place_option, default="", metavar="PLACE", help="where they begin")
    add("--to", dest="to_place", type=place_option, default="", metavar="PLACE", help="where they end")
    add("--one-way", action="store_true", help="never drive them in the other direction")
    add("--again", action="store_true", help="import anew a recording that has been set aside")


def run(arguments: argparse.Namespace) -> int:
    groups = find_files(path.expanduser() for path in arguments.bags)
    path = arguments.knowledge
    with ExitStack() as stack:
        destination = _Destination(path, arguments.again, stack)
        options = ImportOptions(
            teacher="" if arguments.teacher is None else teacher_name(arguments.teacher),
            robot=_robot(arguments) or destination.settings.robot,
            **{name: getattr(arguments, name) for name in ("environment", "scan", "cmd_vel", "odom")},
            **{name: getattr(arguments, name) for name in ("from_place", "to_place", "one_way")},
        )
        imported = [success for files in groups for success in _import_files(files, options, destination)]
    if any(imported):
        print(f"{sum(imported)} of {len(imported)} bags are in {path}; {destination.added} pairs are new")
    return int(not all(imported))


def _robot(arguments: argparse.Namespace) -> Robot | None:
    given = (
        _parameters(arguments.params_file.expanduser(), arguments.namespace) if arguments.params_file else {}
    )
    given.update({"robot.model": arguments.robot} if arguments.robot else {})
    keys = {key: value for key, value in given.items() if _is_robots(key)}
    return parse(Settings, keys).robot if keys else None


def _parameters(file: Path, namespace: str) -> dict[str, Any]:
    """Refuses a file that describes only robots in other namespaces."""
    given = read_parameter_file(file, namespace)["demo_recorder"]
    robots = [each.heading for each in read_sections(file) if any(map(_is_robots, each.parameters))]
    if robots and not any(map(_is_robots, given)):
        raise Refusal(f"{file} describes a robot only under {', '.join(robots)}; say which with --namespace")
    return given


def _is_robots(key: str) -> bool:
    return key.startswith("robot.")


class _Destination:
    """The knowledge file. A new one is created only when there is something to add."""

    def __init__(self, path: Path, again: bool, stack: ExitStack) -> None:
        self._path, self._again, self._stack = path, again, stack
        self._writer: Writer | None = None
        self.settings, self._history, self.added = Settings(), History(), 0
        if path.exists() and path.stat().st_size:
            self._writer = writer = stack.enter_context(open_writer(path))
            file = writer if isinstance(writer, KnowledgeFile) else stack.enter_context(KnowledgeFile(path))
            self.settings, self._history = file.settings, file.knowledge.history

    def add(self, demonstration: Demonstration) -> str:
        """Add it unless it is there already, and say which."""
        while number := self._history.numbers.get(demonstration.id):
            earlier = self._history.demonstrations[number - 1]
            known = f"already imported, as demonstration {number} by {earlier.teacher}; nothing was added"
            if not earlier.aside:
                if any(
                    getattr(demonstration, name) not in ("", False, getattr(earlier, name)) for name in MARKS
                ):
                    known += ". `ddl places` names its ends, and makes it one-way"
                return known + f" (to replace it, `ddl set-aside demonstration {number}`)" * self._again
            later = dataclasses.replace(demonstration, id=f"{demonstration.id}+")
            if not self._again and later.id not in self._history.numbers:
                return f"{known}. It is set aside: `ddl restore` brings it back, --again imports it anew"
            demonstration = later
        Perception(self.settings.perception, [demonstration.coverage])  # refuses too narrow a view
        self._writer = self._writer or self._stack.enter_context(open_writer(self._path))
        receipt = self._writer.append(demonstration)
        if receipt.repeated:
            return f"already imported, as demonstration {receipt.number}; nothing was added"
        self.added += receipt.pairs
        return receipt.text


def _import_files(files: list[Path], options: ImportOptions, destination: _Destination) -> Iterator[bool]:
    """Whether each of the bags in these files is now in the knowledge file."""
    with ExitStack() as stack:
        try:
            bags = open_bags(files, stack)
        except Refusal as refusal:
            yield _refuse(files[0].parent, refusal)
            return
        for bag in bags:
            try:
                yield _import_bag(bag, options, destination)
            except Refusal as refusal:
                yield _refuse(bag.parts[0].path, refusal)


def _import_bag(bag: Bag, options: ImportOptions, destination: _Destination) -> bool:
    with tqdm(desc=bag.name, unit=" scans", leave=False, delay=0.5, disable=None) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        demonstration, summary = read_demonstration(bag, options, show)
    print(f"{bag.name}: {destination.add(demonstration)}", *summary.lines(), sep="\n  ", flush=True)
    return True


def _refuse(path: Path, refusal: Refusal) -> bool:
    print(f"ddl import: {path}: {refusal}", file=sys.stderr)
    return False
