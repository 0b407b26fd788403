import pytest
from hallway import demonstration

from ddl_ros.data.entries import Enrolment
from ddl_ros.errors import Refusal
from ddl_ros.runtime.delivery.pending_entries import Held, PendingEntries, PendingEntry
from ddl_ros.runtime.delivery.spool import Spool, sender_folder
from ddl_ros.runtime.delivery.target_file import Destination
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.store.codec import encode
from ddl_ros.store.erasures import Forgotten
from ddl_ros.store.knowledge_file import KnowledgeFile

ONE, OTHER = "1" * 32, "2" * 32


class Life:
    """One life of a sender."""

    def __init__(self, knowledge=""):
        settings = NodeSettings(knowledge=str(knowledge))
        self.folder, self.answers = sender_folder("/demo_recorder", settings), []
        self.destination = Destination(settings, self.folder)
        self.entries = PendingEntries(self.destination, Spool(self.folder))
        self.entries.collect(self.answers.append)

    def send(self, entry=None):
        data = encode(Enrolment(teacher="ana") if entry is None else entry)
        self.entries.all.append(
            pending := PendingEntry(data, self.answers.append, self.destination.target_file)
        )
        self.entries.keep(pending)
        return pending

    def offers_to(self, identity):
        self.destination.hear(identity, "/laptop/k.ddl")
        self.entries.collect(self.answers.append)
        self.entries.hold_those_for_other_files()
        return self.entries.next() is not None


def test_a_sender_that_never_heard_of_a_file_is_bound_to_the_first_for_good():
    Life().send()
    assert Life().offers_to(ONE)
    life = Life()
    assert not life.offers_to(OTHER) and life.offers_to(ONE)
    assert [type(answer) for answer in life.answers] == [Held]


def test_a_sender_that_starts_alone_remembers_the_file_that_it_last_heard_of():
    Life().offers_to(ONE)
    Life().send()
    assert not Life().offers_to(OTHER) and Life().offers_to(ONE)


def test_a_sender_that_starts_alone_writes_for_the_file_at_its_path_wherever_that_goes(tmp_path):
    with KnowledgeFile(tmp_path / "k.ddl", write=True) as file:
        Life(file.path).send()
    moved = file.path.rename(tmp_path / "moved.ddl")
    assert not Life(file.path).offers_to(OTHER) and not Life(moved).offers_to(OTHER)
    assert Life(moved).offers_to(file.identity)


def test_an_entry_for_another_file_holds_up_no_other():
    life = Life()
    life.offers_to(ONE), life.send(), life.offers_to(OTHER)
    assert life.send() is life.entries.next()


def test_an_entry_that_was_erased_from_the_spool_is_not_sent_from_memory():
    life = Life()
    life.send().file.unlink()
    assert not life.offers_to(ONE) and isinstance(life.answers[0], Forgotten)


@pytest.mark.parametrize(("answer", "left"), [(Refusal("no"), [".refused"]), (Forgotten("no"), [])])
def test_a_refused_demonstration_stays_on_disk_unless_its_teacher_is_forgotten(answer, left):
    life = Life()
    life.entries.settle(life.send(demonstration("ana", 2.0)), answer)
    assert [file.suffix for file in life.folder.iterdir()] == left
    assert not Life().offers_to(ONE)
