"""Erase a teacher for good: their name, demonstrations, critiques and comments.

This cannot be undone. `ddl set-aside teacher NAME` has much the same effect on the driving, and can.
Runs and other teachers' critiques stay. End the teaching session first.
"""

from argparse import ArgumentParser, Namespace

from ddl_ros.errors import Refusal
from ddl_ros.learning.record import teacher_name
from ddl_ros.nodes.contents import in_words
from ddl_ros.nodes.unsent import forget_unsent
from ddl_ros.store.database import InUse, become_writer, connect, explained, read_summary
from ddl_ros.store.forgetting import Traces, forget, traces_of
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.options import add_knowledge_option


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("teacher", metavar="TEACHER")
    parser.add_argument("--yes", action="store_true", help="do not ask for confirmation")
    add_knowledge_option(parser)


def run(arguments: Namespace) -> None:
    path, teacher = arguments.knowledge, teacher_name(arguments.teacher)
    connect(path, create=False).close()
    try:
        lock = become_writer(path)
    except InUse as refusal:
        raise Refusal(f"{refusal}; end that first. Nothing was erased") from None
    with lock, KnowledgeFile(path) as file:
        file.knowledge.history.require_teacher(teacher)
        print(f"This erases {teacher} from {path}, for good:\n{_listed(traces_of(file, teacher))}")
        if not arguments.yes:
            _confirm(teacher)
        with explained(path):
            forget_unsent(path, teacher)
        forget(file, teacher)
    print(f"Erased. {in_words(path, read_summary(path))}")
    print("Forks, backups, exports, reports, bags and logs are separate files, and were not touched.")


def _listed(traces: Traces) -> str:
    return (
        f"  demonstrations, with their scans: {traces.demonstrations}\n"
        f"  critiques, with their comments: {traces.critiques}\n"
        f"  other teachers' comments and bag names that lose the name: {traces.mentions}"
    )


def _confirm(teacher: str) -> None:
    try:
        typed = input("Type the name again to go ahead: ")
    except EOFError:
        raise Refusal("nobody is there to confirm, so nothing was erased; add --yes") from None
    if not typed.strip() or teacher_name(typed) != teacher:
        raise Refusal("that is not the name, so nothing was erased")
