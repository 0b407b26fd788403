"""Use only a part of a demonstration. Its places move to the new ends.

ddl trim 3 --start 2.5 --end 41     seconds into demonstration 3, as it was recorded
ddl trim 3 --undo                   nothing is erased, so all of it can be brought back
"""

from argparse import ArgumentParser, Namespace

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Amendment, Demonstration
from ddl_ros.errors import Refusal
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.options import add_knowledge_option
from ddl_ros.ui.writer import amend, source_called

SAME_TIME = 1e-6  # s


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("demonstration", metavar="DEMONSTRATION", help="its number or ID")
    parser.add_argument("--start", type=float, metavar="SECONDS", help="default: as it is")
    parser.add_argument("--end", type=float, metavar="SECONDS", help="default: as it is")
    parser.add_argument("--undo", action="store_true", help="use all of it again")
    add_knowledge_option(parser)


def run(arguments: Namespace) -> None:
    if arguments.undo == (arguments.start is not None or arguments.end is not None):
        raise Refusal("give --start, --end or both; or else --undo")
    with KnowledgeFile(arguments.knowledge) as file:
        source = source_called(arguments.demonstration, file.knowledge.history)
        demo = file.entry(source.id)
    assert isinstance(demo, Demonstration)
    kept = (0, len(demo))
    if not arguments.undo:
        kept = _rows_between(demo.times - demo.times[0], arguments.start, arguments.end, source.kept or kept)
    amend(arguments.knowledge, [Amendment(demonstration=source.id, kept=kept)])


def _rows_between(
    times: Array, start: float | None, end: float | None, kept: tuple[int, int]
) -> tuple[int, int]:
    start = times.item(kept[0]) if start is None else start
    end = times.item(kept[1] - 1) if end is None else end
    first, after = times.searchsorted([start - SAME_TIME, end + SAME_TIME]).tolist()
    if not 0 <= start < end or after - first < 2:
        raise Refusal(f"it lasts {times[-1]:.1f} s, and has no driving from {start:g} to {end:g} s")
    return first, after
