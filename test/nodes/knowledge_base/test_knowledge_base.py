"""knowledge_base in a process of its own, with an outbox and a policy sync in the test's."""

import array
import resource
import signal

import numpy as np
import pytest
from hallway import demonstration, drive, taught

from ddl_ros.data.entries import Critique, Enrolment, SetAside
from ddl_ros.errors import Refusal
from ddl_ros.msg import Reputations, Status
from ddl_ros.nodes.policy_executor.policy_sync import PolicySync
from ddl_ros.nodes.policy_executor.warm_start import warm_start
from ddl_ros.paths import knowledge_path
from ddl_ros.policy.pairs import CONFIDENCE
from ddl_ros.ros.outbox import Outbox
from ddl_ros.runtime.delivery.chunking import CHUNK
from ddl_ros.runtime.delivery.writer_address import read_address
from ddl_ros.runtime.processes.node_command import REFUSED
from ddl_ros.runtime.settings.node_settings import NodeSettings, parse_parameters
from ddl_ros.srv import AppendEntry
from ddl_ros.store.codec import encode
from ddl_ros.store.knowledge_file import KnowledgeFile

SETTINGS = NodeSettings()


def deliver(graph, outbox, entry):
    results = []
    outbox.send(entry, results.append)
    return graph.wait_for(lambda: results, "a receipt")[0]


def on_disk():
    with KnowledgeFile(knowledge_path(None, "real")) as file:
        return file.knowledge


def catch_up(graph, policy_sync):
    truth = on_disk().adjustments
    graph.wait_for(
        lambda: (
            policy_sync.current
            and policy_sync.policy
            and np.array_equal(policy_sync.policy.adjustments, truth)
        ),
        "the policy to have what is on disk",
    )


def test_entries_sent_before_it_starts_arrive_in_order_and_once(graph):
    long, receipts = demonstration("ana", 0.05), []
    assert len(encode(long)) > 3 * CHUNK
    outbox = Outbox(graph.node, SETTINGS)
    for entry in (long, Enrolment(teacher="Ben"), long):
        outbox.send(entry, receipts.append)
    node = graph.start("knowledge_base")
    graph.wait_for(lambda: not outbox.pending, "the deliveries")
    assert [receipt.repeated for receipt in receipts] == [False, False, True]
    assert graph.latched(Status, "ddl/status").pairs == len(long)
    teachers = graph.latched(Reputations, "ddl/reputations").teachers
    assert [(each.teacher, each.pairs, each.reputation) for each in teachers] == [
        ("ana", len(long), 1),
        ("ben", 0, 1),
    ]
    assert f"{knowledge_path(None, 'real')} holds 0 pairs" in node.output


def test_what_a_sender_could_not_deliver_goes_with_its_next_life_and_to_no_other_file(graph, tmp_path):
    Outbox(graph.node, SETTINGS).send(Enrolment(teacher="ana"))
    assert Outbox(graph.node, NodeSettings(knowledge=str(tmp_path / "other.ddl"))).pending == 0
    next_life = Outbox(graph.node, SETTINGS)
    assert next_life.pending == 1
    graph.start("knowledge_base")
    graph.wait_for(lambda: not next_life.pending, "the delivery")
    assert on_disk().history.teachers == ["ana"]
    assert Outbox(graph.node, SETTINGS).pending == 0


def test_a_policy_sync_keeps_up_with_changes_and_across_a_kill(graph):
    node, outbox = graph.start("knowledge_base"), Outbox(graph.node, SETTINGS)
    policy_sync = PolicySync(graph.node, SETTINGS)
    graph.wait_for(lambda: policy_sync.current, "the policy")
    assert (policy_sync.policy, policy_sync.problem) == (None, "there is no demonstration to drive by yet")

    deliver(graph, outbox, demonstration("ana", 0.05))
    deliver(graph, outbox, demonstration("ben", 1.0, y=0.4))
    catch_up(graph, policy_sync)
    driving, run = policy_sync.policy, drive(on_disk(), pose=(0, 0.4, 0))[0]
    deliver(graph, outbox, run)
    deliver(graph, outbox, demonstration("ana", 0.5))
    assert deliver(graph, outbox, Critique(teacher="ana", run=run.id, score=-1)).pairs
    catch_up(graph, policy_sync)
    assert policy_sync.runs == 1
    assert driving is not policy_sync.policy
    # A run that began before the third demonstration feels the critique too.
    assert driving.adjustments[:, CONFIDENCE].any()

    node.end(signal.SIGKILL)
    outbox.send(SetAside(subject="critique", name="1"))
    graph.start("knowledge_base")
    graph.wait_for(lambda: not outbox.pending, "the late delivery")
    catch_up(graph, policy_sync)
    assert not policy_sync.policy.adjustments[:, CONFIDENCE].any()


def test_a_policy_sync_beside_the_file_starts_from_its_cache_and_misses_nothing_since(graph):
    with KnowledgeFile(knowledge_path(None, "real"), write=True) as file:
        file.append(demonstration("ana", 0.05))
        file.append(run := drive(file.knowledge, time_limit=20)[0])
        file.append(Critique(teacher="ana", run=run.id, score=1, end=10))
    graph.start("knowledge_base")
    outbox = Outbox(graph.node, SETTINGS)
    deliver(graph, outbox, demonstration("ben", 1.0))
    assert deliver(graph, outbox, Critique(teacher="ben", run=run.id, score=-1, start=15)).pairs
    epoch = read_address(file.path).epoch
    assert len(warm_start(file.path, epoch, SETTINGS.core).pairs) == 2001
    assert warm_start(file.path, "that of a copy's writer", SETTINGS.core) is None

    catch_up(graph, policy_sync := PolicySync(graph.node, SETTINGS))
    assert np.array_equal(policy_sync.policy.pairs.ranges, on_disk().pairs.ranges)


def test_robots_in_their_own_namespaces_share_one_knowledge_base(graph):
    graph.start("knowledge_base", namespace="lab")
    shared = NodeSettings(knowledge_namespace="lab")
    policy_sync = PolicySync(graph.node, shared)
    deliver(graph, Outbox(graph.node, shared), demonstration("ana", 1.0))
    catch_up(graph, policy_sync)
    assert len(policy_sync.policy.pairs) == 101


def test_a_policy_sync_that_perceives_otherwise_is_refused_naming_the_setting(graph):
    graph.start("knowledge_base")
    policy_sync = PolicySync(graph.node, parse_parameters({"perception.sectors": 12}))
    with pytest.raises(Refusal, match=r"'perception\.sectors' is 12 here"):
        graph.wait_for(lambda: policy_sync.current, "the policy")


def test_bad_entries_are_refused_and_it_carries_on(graph):
    graph.start("knowledge_base")
    odd = encode(Enrolment(teacher="ana", id="1234")).replace(b'"1234"', b"[1, 2]")
    for data in (b"", b"nonsense", encode([1, 2]), odd):
        request = AppendEntry.Request(transfer="t", size=len(data), data=array.array("B", data))
        assert graph.call(AppendEntry, "ddl/append", request).refusal
    outbox = Outbox(graph.node, SETTINGS)
    foreign = drive(taught(demonstration("ana", 1.0)))[0]
    assert "another knowledge file" in str(deliver(graph, outbox, foreign))
    assert deliver(graph, outbox, Enrolment(teacher="ana")).text == "ana is enrolled"


def test_an_entry_that_the_disk_has_no_room_for_arrives_once_there_is_room(graph):
    node = graph.start("knowledge_base")
    graph.wait_for_output(node, "holds")
    resource.prlimit(node.pid, resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
    assert "will be sent again" in str(
        deliver(graph, Outbox(graph.node, SETTINGS), demonstration("ana", 0.2))
    )
    resource.prlimit(node.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    graph.wait_for(lambda: on_disk().pair_count == 501, "the delivery")


def test_a_file_keeps_its_settings_unless_others_are_given_but_never_a_disabled_guard(graph):
    given = {"robot.radius": 0.3, "perception.sectors": 12, "method": "paper", "guard.enabled": False}
    KnowledgeFile(knowledge_path(None, "real"), parse_parameters(given).core, write=True).close()
    graph.wait_for_output(graph.start("knowledge_base", {"perception.sectors": 24}), "holds")
    kept = parse_parameters({**given, "perception.sectors": 24, "guard.enabled": True})
    assert on_disk().settings == kept.core


def test_a_second_writer_is_refused(graph):
    graph.wait_for_output(graph.start("knowledge_base"), "holds")
    second = graph.finish(graph.start("knowledge_base"))
    assert second.returncode == REFUSED
    assert "is being written by another process" in second.output


def test_two_knowledge_bases_do_not_stay_in_one_namespace(graph, tmp_path):
    graph.wait_for_output(graph.start("knowledge_base"), "holds")
    outbox = Outbox(graph.node, SETTINGS)
    first = graph.wait_for(lambda: outbox.destination.heard, "the first file's identity")
    second = graph.finish(graph.start("knowledge_base", {"knowledge": str(tmp_path / "other.ddl")}))
    assert second.returncode == REFUSED
    assert f"another knowledge_base is running here, with {knowledge_path(None, 'real')}" in second.output
    graph.wait_for(lambda: outbox.destination.heard == first, "entries to be for the first file again")
