import re

import pytest
from afternoon import afternoon, run_on
from hallway import demonstration

from ddl_ros.data.entries import Critique
from ddl_ros.data.settings import Settings
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.cli import main


def rows_of(page):
    rows = re.findall(r"<tr><th><bdi>(.*?)</bdi></th>(.*?)</tr>", page)
    return {heading: re.findall(r"<td>(.*?)</td>", cells) for heading, cells in rows}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with KnowledgeFile(tmp_path / "b/k.ddl", Settings(method="paper"), write=True) as file:
        file.append(demonstration("<b>ana", 1.0))
        run = run_on(file, 1, robot="other")
        file.append(Critique(teacher="<b>ana", run=run.id, score=1, origin="<i>phone"))
        run_on(file, 1, 2.0, robot="other")
    KnowledgeFile(tmp_path / "empty.ddl", write=True).close()
    return [str(afternoon(tmp_path / "a/k.ddl")), "b/k.ddl", "empty.ddl"]


def test_each_file_gets_a_column_and_what_differs_is_pointed_out(files, tmp_path):
    assert main(["report", *files]) == 0
    page = (tmp_path / "comparison.html").read_text()
    rows, none = rows_of(page), "\N{EN DASH}"
    assert rows["Method"] == rows["method"] == ["default", "paper", "default"]
    assert rows["Runs"] == ["6", "2", "0"] and "robot.radius" not in rows
    assert rows["Time to the goal (s)"][1:] == ["10.0 \N{RIGHTWARDS ARROW} 5.0", none]
    assert rows["Runs compared"] == ["4", "2", none]
    assert (rows["faster"], rows["good"]) == (["2", none, none], ["1", "1", none])
    assert rows["&lt;i&gt;phone"] == [none, "1", none] and rows["&lt;b&gt;ana"][1].endswith("(1)")
    assert "<bdi>a/k.ddl" in page and "<bdi>b/k.ddl" in page and "different robots" in page

    assert main(["report", "--knowledge", files[0], "--knowledge", files[2]]) == 0
    assert "different robots" not in (tmp_path / "comparison.html").read_text()


def test_nothing_is_written_if_a_file_is_missing_or_named_twice(files, tmp_path, capsys):
    for other, words in (("missing.ddl", "no knowledge file at"), ("./b/k.ddl", "named twice")):
        assert main(["report", files[1], other]) == 1
        assert words in capsys.readouterr().err
    assert not list(tmp_path.glob("*.html"))
