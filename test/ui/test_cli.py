import json
import os
import subprocess
import sys

import pytest
from hallway import demonstration, drive

from ddl_ros.data.entries import Critique
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.cli import main

LIBRARIES_OF = """
import contextlib, sys
from ddl_ros.ui.cli import main
with contextlib.suppress(SystemExit):
    main(sys.argv[1:])
print("imported:", *(name for name in ("numpy", "rclpy", "yaml") if name in sys.modules))
"""


@pytest.fixture
def knowledge(tmp_path, monkeypatch):
    with KnowledgeFile(tmp_path / "k.ddl", write=True) as file:
        file.append(demonstration("ana", 1.0))
        file.append(run := drive(file.knowledge)[0])
        file.append(Critique(teacher="ana", run=run.id, score=-1))
    monkeypatch.setenv("DDL_KNOWLEDGE", str(file.path))
    return file.path


@pytest.fixture
def status(capsys):
    def read():
        capsys.readouterr()
        assert main(["status", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return read


def is_neutral(path):
    with KnowledgeFile(path) as file:
        return not file.knowledge.adjustments.any()


@pytest.mark.parametrize("word", ["--help", "status"])
def test_help_and_status_import_no_large_library(knowledge, word):
    output = subprocess.check_output([sys.executable, "-c", LIBRARIES_OF, word], text=True)
    assert ("set-aside" if word == "--help" else "holds 101 pairs, 1 demonstration, 1 teacher") in output
    assert output.endswith("imported:\n")


def test_status_gives_the_counts_and_the_teachers_as_json(knowledge, status):
    assert main(["enrol", " Ben"]) == 0
    shown = status()
    assert (shown["file"], shown["pairs"], shown["demonstrations"]) == (str(knowledge), 101, 1)
    teachers = [(each["name"], each["pairs"], each["reputation"]) for each in shown["teachers"]]
    assert teachers == [("ana", 101, 1), ("ben", 0, 1)]


@pytest.mark.parametrize(
    "words", [("critique", "1"), ("run", "1"), ("teacher", "Ana")], ids=lambda words: words[0]
)
def test_what_is_taken_back_stops_counting_until_it_is_restored(knowledge, words):
    assert main(["retract", "1"] if words[0] == "critique" else ["set-aside", *words]) == 0
    assert is_neutral(knowledge)
    assert main(["restore", *words]) == 0
    assert not is_neutral(knowledge)


@pytest.mark.parametrize("words", [["status"], ["enrol", "ana"], ["retract", "1"]])
def test_a_mistyped_file_is_refused_and_not_created(tmp_path, capsys, words):
    assert main([*words, "--knowledge", str(tmp_path / "typo.ddl")]) == 1
    assert "there is no knowledge file" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_command_that_writes_finds_the_running_knowledge_base_from_another_domain(graph, knowledge, status):
    node = graph.start("knowledge_base", {"knowledge": str(knowledge)}, namespace="lab")
    graph.wait_for_output(node, "holds")
    elsewhere = ["env", f"ROS_DOMAIN_ID={graph.domain + 100}", sys.executable, "-m", "ddl_ros.ui"]
    assert (
        "demonstration 1 is set aside"
        in graph.finish(graph.spawn([*elsewhere, "set-aside", "demonstration", "1"])).output
    )
    assert status()["pairs"] == 0
    refused = graph.finish(graph.ddl("retract", "9"))
    assert refused.returncode == 1
    assert "there is no critique '9'" in refused.output


def test_a_name_is_printed_on_a_terminal_that_knows_only_ascii(knowledge):
    main(["enrol", "zoë"])
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert b"zo\\xeb" in subprocess.check_output(
        [sys.executable, "-m", "ddl_ros.ui", "status"], env=ascii_only
    )


def test_a_missing_library_is_named(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "ddl_ros.ui.commands.export", raising=False)
    monkeypatch.setitem(sys.modules, "tqdm", None)
    assert main(["export"]) == 1
    assert "tqdm is not installed" in capsys.readouterr().err
