"""List the places that the robot can be sent to, name one, or make a demonstration one-way.

ddl places
ddl places name 2 kitchen           a place has a number until it is named
ddl places rename kitchen canteen
ddl places one-way 3                demonstration 3 is never driven the other way; `two-way` undoes that
"""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ddl_ros.data.entries import Amendment, place_name
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.policy.network.places import place_called
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.options import add_knowledge_option
from ddl_ros.ui.writer import amend, source_called

STEPS = {
    "list": (),
    "name": ("PLACE", "NAME"),
    "rename": ("PLACE", "NAME"),
    "one-way": ("DEMONSTRATION",),
    "two-way": ("DEMONSTRATION",),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("step", nargs="?", default="list", choices=tuple(STEPS))
    parser.add_argument("words", nargs="*", metavar="WHICH", help="as above; quote a name that has spaces")
    add_knowledge_option(parser)


def run(arguments: Namespace) -> None:
    step, words = arguments.step, arguments.words
    if len(words) != len(STEPS[step]):
        raise Refusal(f"say `{' '.join(['ddl places', step, *STEPS[step]])}`, and quote a name with spaces")
    with KnowledgeFile(arguments.knowledge) as file:
        knowledge = file.knowledge
    if not knowledge.settings.follows_paths:
        raise Refusal("places need the default method, and a perception.progress_weight above 0")
    if step == "list":
        print(*_table(knowledge), sep="\n")
    elif step in ("name", "rename"):
        amend(arguments.knowledge, [_naming(knowledge, *words)])
    else:
        source = source_called(words[0], knowledge.history)
        amend(arguments.knowledge, [Amendment(demonstration=source.id, one_way=step == "one-way")])


def _naming(knowledge: Knowledge, place: str, name: str) -> Amendment:
    end = place_called(place_name(place), knowledge.places).ends[0]
    return Amendment(
        demonstration=knowledge.history.demonstrations[end.source].id,
        from_place=None if end.is_last else name,
        to_place=name if end.is_last else None,
    )


def _table(knowledge: Knowledge) -> Iterator[str]:
    if not (places := knowledge.places):
        yield "There is no place yet. Each end of a demonstration becomes one."
        return
    sources, rows = knowledge.history.demonstrations, [("place", "demonstrations from it", "and to it")]
    for place in places:
        leaving, arriving = (
            ", ".join(
                f"{end.source + 1}{' (one-way)' * sources[end.source].one_way}"
                for end in place.ends
                if end.is_last == is_last
            )
            for is_last in (False, True)
        )
        rows.append((place.name, leaving or "-", arriving or "-"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    last = places[-1].name
    yield f"\nSend the robot to one with: ddl run --to{'=' if last[0] == '-' else ' '}{shlex.quote(last)}"
    if unnamed := [place.name for place in places if not place.is_named]:
        yield f"Name one with: ddl places name {unnamed[0]} NAME"
