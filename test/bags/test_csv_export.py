import csv
from datetime import datetime, timezone
from pathlib import Path

import pytest
from hallway import demonstration, drive

from ddl_ros.bags.csv_export import COLUMNS, as_text, write_tables
from ddl_ros.data.entries import Critique, SetAside
from ddl_ros.data.settings import Settings
from ddl_ros.store.knowledge_file import KnowledgeFile

COMMENT = '=HYPERLINK("x"), too close;\nto Zoë'


def tables_of(file, folder):
    write_tables(file, folder)
    tables = {}
    for name in COLUMNS:
        with (folder / f"{name}.csv").open(newline="", encoding="utf-8") as table:
            heading, *rows = csv.reader(table)
        tables[name] = [dict(zip(heading, row, strict=True)) for row in rows]
    return tables


def test_the_tables_hold_what_the_knowledge_holds(tmp_path):
    with KnowledgeFile(tmp_path / "k.ddl", Settings(method="paper"), write=True) as file:
        file.append(demonstration("ana", 1.0, end=3.0))
        file.append(demonstration("@ben", 0.5, end=3.0))
        for bump in (1.0, None):
            file.append(run := drive(file.knowledge, bump_at=bump)[0])
            file.append(Critique(teacher="ana", run=run.id, score=-1, start=0.5, comment=COMMENT))
        file.append(Critique(teacher="@ben", run="under way", score=1))
        file.append(SetAside(subject="critique", name="2"))
        tables, knowledge = tables_of(file, tmp_path), file.knowledge

    def column(table, name, kind=str):
        return [kind(row[name]) for row in tables[table]]

    assert column("demonstrations", "teacher") == column("reputations", "teacher") == ["ana", "'@ben"]
    assert column("demonstrations", "first_pair", int) == [0, 31]
    assert column("pairs", "pair", int) == list(range(92))
    assert column("pairs", "forward_m_s", float) == [1.0] * 31 + [0.5] * 61
    assert column("pairs", "confidence", float) == pytest.approx(knowledge.adjustments[:, 0], abs=1e-6)
    assert min(column("pairs", "confidence", float)) < 0
    assert (tables["pairs"][0]["range_minus180_m"], tables["pairs"][0]["measured_turn_rad_s"]) == ("1.0", "")
    assert column("runs", "contacts", int) == [1, 0]
    assert sum(column("ticks", "contact", int)) == 1
    assert column("ticks", "pair", int) == [pair for run in knowledge.history.runs for pair in run.pairs]
    assert column("critiques", "comment") == [f"'{COMMENT}"] * 2 + [""]
    assert (column("critiques", "run"), column("critiques", "stands")) == (["1", "2", ""], ["1", "0", "1"])
    assert column("verdicts", "result", int) == [verdict.result for verdict in knowledge.verdicts] != []
    assert column("reputations", "reputation", float) == list(knowledge.reputations.values())


def test_the_tables_say_by_which_method_when_and_from_where(tmp_path):
    began = datetime.now(timezone.utc).replace(microsecond=0)
    with KnowledgeFile(tmp_path / "k.ddl", Settings(method="paper"), write=True) as file:
        file.append(demonstration("ana", 1.0, end=3.0))
        file.append(run := drive(file.knowledge)[0])
        file.append(Critique(teacher="ana", run=run.id, score=-1, origin="=phone"))
    with KnowledgeFile(tmp_path / "k.ddl", Settings()) as file:
        tables = tables_of(file, tmp_path)
    rows = [tables[name][0] for name in ("demonstrations", "runs", "critiques", "reputations")]
    assert [row["method"] for row in rows] == ["default", "paper", "default", "default"]
    times = [datetime.strptime(row["recorded_at"], "%Y-%m-%dT%H:%M:%S.%f%z") for row in rows[:3]]
    assert began <= times[0] <= times[1] <= times[2] <= datetime.now(timezone.utc)
    assert rows[2]["origin"] == "'=phone"


def test_an_empty_file_gives_headings_alone(tmp_path):
    with KnowledgeFile(tmp_path / "k.ddl", write=True) as file:
        assert tables_of(file, tmp_path) == {name: [] for name in COLUMNS}


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@sum", " =1", "\tx", "'x", "007", "1e5", "3/4", "50%"])
def test_text_that_a_spreadsheet_would_interpret_is_marked_as_text(text):
    assert as_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "ana", "e", "2 fast", "a = b", "zoë"])
def test_other_text_is_left_alone(text):
    assert as_text(text) == text


def test_every_column_is_documented():
    manual = (Path(__file__).parents[2] / "docs/reference/export.md").read_text()
    for name, columns in COLUMNS.items():
        section = manual.partition(f"### {name}.csv")[2].partition("\n#")[0]
        assert [column for column in columns.split() if f"`{column}`" not in section] == []
