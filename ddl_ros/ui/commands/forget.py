"""Erase a teacher for good: their name, demonstrations, critiques and comments.

This cannot be undone. `ddl set-aside teacher NAME` has much the same effect on the driving, and can.
Runs and other teachers' critiques stay. End the teaching session first.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ddl_ros.data.entries import teacher_name
from ddl_ros.errors import Refusal
from ddl_ros.runtime.delivery.spool_erasure import Unsent, find_unsent
from ddl_ros.runtime.invitations import Invitations
from ddl_ros.runtime.status_text import in_words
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
    with explained(path):
        unsent = find_unsent(path, teacher)
    for folder in sorted({each.parent for each in unsent.elsewhere}):
        print(f"Entries of theirs for another knowledge file wait in {folder}, and are left alone.")
    if unsent.theirs and not path.exists():  # a robot whose knowledge file is on another machine
        print(f"There is no knowledge file at {path}. This erases {teacher}'s, for good:\n{_waiting(unsent)}")
        _erase_unsent(path, teacher, arguments.yes)
        print("Erased from what waits on this machine. Run this where the knowledge file is, too.")
    else:
        _erase_from_file(path, teacher, unsent, arguments.yes)
    print("Forks, backups, exports, reports, bags and logs are separate files, and were not touched.")


def _erase_from_file(path: Path, teacher: str, unsent: Unsent, confirmed: bool) -> None:
    connect(path, create=False).close()
    try:
        lock = become_writer(path)
    except InUse as refusal:
        raise Refusal(f"{refusal}; end that first. Nothing was erased") from None
    with lock, KnowledgeFile(path) as file:
        if not unsent.theirs:
            try:
                file.knowledge.history.require_teacher(teacher)
            except Refusal as refusal:
                advice = "If all of theirs still waits on a robot, run this there. Nothing was erased"
                raise Refusal(f"{refusal}. {advice}") from None
        listed = f"{_listed(traces_of(file, teacher))}\n{_waiting(unsent)}"
        print(f"This erases {teacher} from {path}, for good:\n{listed}")
        _erase_unsent(path, teacher, confirmed)
        Invitations(path).revoke(teacher)
        forget(file, teacher)
    print(f"Erased. {in_words(path, read_summary(path))}")
    print("Whatever of theirs waits on another machine is erased there as soon as it is sent.")


def _erase_unsent(path: Path, teacher: str, confirmed: bool) -> None:
    if not confirmed:
        _confirm(teacher)
    with explained(path):
        find_unsent(path, teacher).erase()  # as it is now, after the wait for an answer


def _waiting(unsent: Unsent) -> str:
    return f"  undelivered work and interrupted recordings that wait on this machine: {len(unsent.theirs)}"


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
