"""Names, trims and one-way marks: given by commands, and carried by every copy of the knowledge."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from hallway import demonstration

from ddl_ros.data.entries import Amendment
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.cli import main

FORMULA = "=ben's desk"


@pytest.fixture
def ddl(tmp_path, capsys, monkeypatch):
    """Runs a command, on a file in which ana and ben drove to one place, and gives what it printed."""
    with KnowledgeFile(tmp_path / "k.ddl", write=True) as file:
        file.append(demonstration("ana", 1.0, end=4, from_place="dock"))
        file.append(demonstration("ben", 1.0, end=4))
    monkeypatch.setenv("DDL_KNOWLEDGE", str(file.path))
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        assert main(list(words)) == status
        return "".join(capsys.readouterr())

    return run


def marks(path):
    with KnowledgeFile(Path(path)) as file:
        sources = [source for source in file.knowledge.history.demonstrations if not source.aside]
        return [place.name for place in file.knowledge.places], [(s.one_way, s.kept) for s in sources]


def amend_all(ddl):
    ddl("places", "name", "2", "kitchen")
    ddl("places", "rename", "Kitchen", FORMULA)
    ddl("places", "one-way", "2")
    ddl("trim", "2", "--start", "0.2")
    return ["dock", FORMULA], [(False, None), (True, (2, 41))]


def test_places_are_listed_named_and_shown_by_status(ddl):
    assert "ddl places name 2 NAME" in ddl("places")
    assert amend_all(ddl) == marks("k.ddl")
    listing = ddl("places")
    assert "1, 2 (one-way)" in listing and """ddl run --to '=ben'"'"'s desk'""" in listing
    assert f"Places: dock, {FORMULA}." in ddl("status")
    assert [place["name"] for place in json.loads(ddl("status", "--json"))["places"]] == ["dock", FORMULA]
    assert "already called 'dock'" in ddl("places", "rename", FORMULA, "dock", status=1)
    assert "there is no place 'attic'" in ddl("places", "name", "attic", "loft", status=1)
    assert "ddl places name PLACE NAME" in ddl("places", "name", "dock", status=1)


def test_a_trim_counts_seconds_as_recorded_and_can_be_undone(ddl):
    ddl("trim", "1", "--start", "1")
    ddl("trim", "1", "--end", "3")
    assert marks("k.ddl")[1][0] == (False, (10, 31))
    for start in ("3.5", "nan", "-1"):
        assert "it lasts 4.0 s" in ddl("trim", "1", "--start", start, status=1)
    assert "no demonstration '3'" in ddl("trim", "3", "--undo", status=1)
    ddl("trim", "1", "--undo")
    assert marks("k.ddl")[1][0] == (False, None)


def test_exports_and_forks_carry_what_was_said_later(ddl):
    said = amend_all(ddl)
    ddl("export", "out")
    ddl("import", "out/demonstrations", "--knowledge", "imported.ddl")
    ddl("fork", "whole.ddl")
    ddl("fork", "bare.ddl", "--demonstrations-only")
    assert marks("imported.ddl") == marks("whole.ddl") == marks("bare.ddl") == said
    _, row = csv.DictReader(Path("out/demonstrations.csv").read_text().splitlines())
    assert (row["to_place"], row["one_way"], row["kept_pairs"]) == (f"'{FORMULA}", "1", "39")

    ddl("import", "out/demonstrations/0001-ana", "--to", "Lab", "--one-way", "--knowledge", "other.ddl")
    assert marks("other.ddl") == (["dock", "lab"], [(True, None)])


def test_places_keep_their_names_when_the_teacher_who_gave_them_is_forgotten(ddl):
    names, (_, bens) = amend_all(ddl)
    ddl("trim", "1", "--end", "3.9")
    with KnowledgeFile(Path("k.ddl")) as file:
        anas = file.knowledge.history.demonstrations[0].id
    ddl("forget", "ana", "--yes")
    assert marks("k.ddl") == (names, [bens])
    assert anas.encode() not in Path("k.ddl").read_bytes()
    with KnowledgeFile(Path("k.ddl")) as file:
        assert sum(isinstance(entry, Amendment) for entry in file.entries()) == 2
    assert "has been forgotten" in ddl("trim", "1", "--undo", status=1)


def test_status_finds_the_places_of_a_file_that_was_written_without_any(ddl):
    shutil.copy(Path(__file__).parents[2] / "store" / "format1.ddl", "old.ddl")
    assert json.loads(ddl("status", "--json", "--knowledge", "old.ddl"))["places"]
