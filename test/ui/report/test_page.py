import base64
import dataclasses
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from afternoon import afternoon, knowledge_in, run_on
from hallway import demonstration, reported

from ddl_ros.data.entries import Critique, Enrolment
from ddl_ros.data.settings import Settings
from ddl_ros.schema import parse
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.cli import main

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.attributes = "", set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DDL_KNOWLEDGE", str(tmp_path / "k.ddl"))
    return tmp_path / "k.ddl"


def report(path):
    assert main(["report"]) == 0
    return Page(path.with_name("k_report.html").read_text(encoding="utf-8"))


def test_the_page_explains_every_change_of_reputation_and_holds_all_its_pictures(path):
    page = report(afternoon(path))
    changes = [verdict.explanation for verdict in knowledge_in(path).verdicts if verdict.change]
    assert changes and all(sentence in page.text for sentence in changes)
    sources = [value for name, value in page.attributes if name in ("src", "href")]
    assert len(sources) >= 7
    for source in sources:
        svg = ElementTree.fromstring(base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")))
        links = [value for part in svg.iter() for name, value in part.items() if name.endswith("href")]
        assert all(link.startswith(("#", "data:")) for link in links)


def test_the_page_shows_the_wishes_and_says_how_teaching_stands(path):
    page = report(afternoon(path))
    assert knowledge_in(path).overview().outlook in page.text
    assert any(name == "alt" and "each teacher wishes" in value for name, value in page.attributes)


def test_names_and_comments_stay_text_even_while_the_file_is_being_written(path):
    names = ["<script>alert(1)</script>", '"><b onclick=x>', r"$\frac{1$ {{ 7*7 }} &amp;", "李 😀"]
    comment = "</q><iframe src=x>\ud800"
    with KnowledgeFile(path, write=True) as file:
        for number, name in enumerate(names):
            file.append(demonstration(name, 0.5 + number, end=10 - 2 * number, to_place=f"${name}"))
        run = run_on(file, 1, robot="<video>")
        for number, name in enumerate(names):
            file.append(Critique(teacher=name, run=run.id, score=(-1) ** number, comment=comment))
        page = report(path)
    assert all(text in page.text for text in [*names, comment[:-1], "<video>"])
    plan = next(value for name, value in page.attributes if name == "src").partition(",")[2]
    assert {f"${name}" for name in names[1::2]} <= set(
        ElementTree.fromstring(base64.b64decode(plan)).itertext()
    )
    assert not page.tags & {"script", "iframe", "video"}
    assert "onclick" not in dict(page.attributes)


def nothing(file):
    pass


def one_demonstration(file):
    file.append(demonstration("ana", 1.0))


def a_turn_on_the_spot_in_the_open(file):
    demo = demonstration("ana", 1.0, end=0.1)
    file.append(dataclasses.replace(demo, views=demo.views * np.inf, commands=np.tile([0, 0, 1], (2, 1))))
    run_on(file, 1)


def only_failures(file):
    one_demonstration(file)
    file.append(reported(np.arange(0), ending="stopped"))
    file.append(reported(np.arange(1), ending="lost"))
    file.append(Critique(teacher="ana", run="next", score=1, comment="so far so good"))


def a_class_of_thirty(file):
    for number in range(15):
        file.append(demonstration(f"driver {number}", 2 + number / 10))
        file.append(Enrolment(teacher=f"critic {number}"))
    run_on(file, 15)


def seven_stretches(file):
    demo = demonstration("ana", 2.0)
    for number in range(7):
        views = np.random.default_rng(number).choice([0.3, 9], (1, 12)).repeat(30, 1).repeat(len(demo), 0)
        file.append(dataclasses.replace(demo, id=str(number), views=views))


def three_runs(file):
    one_demonstration(file)
    file.append(Critique(teacher="ana", run=run_on(file, 1).id, score=-1))
    run_on(file, 1, 2), run_on(file, 1, evaluation=True)


@pytest.mark.parametrize(
    ("fill", "settings", "words"),
    [
        (nothing, {}, "Nothing has been taught yet"),
        (one_demonstration, {}, "Only one demonstration passes here"),
        (a_turn_on_the_spot_in_the_open, {}, "Who drives where?"),
        (only_failures, {}, "No run has reached the goal yet"),
        (a_class_of_thirty, {}, "driver 14 (100%)"),
        (seven_stretches, {}, "Only the 6 most used of 7 stretches"),
        (three_runs, {"perception.progress_weight": 0, "aspects": []}, "rather than a route"),
        (three_runs, {"method": "paper", "aspects": ["duration"]}, "was an improvement in duration"),
    ],
)
def test_an_unusual_file_gets_a_page_that_says_what_there_is(path, fill, settings, words):
    with KnowledgeFile(path, parse(Settings, settings), write=True) as file:
        fill(file)
    assert words in report(path).text


def test_a_new_report_replaces_the_old_and_knows_nothing_of_a_forgotten_teacher(path):
    afternoon(path).with_name("k_report.html").write_text("<title>What the robot has learnt: zelda")
    assert main(["forget", "zelda", "--yes"]) == 0
    text = report(path).text
    assert "zelda" not in text.lower()
    assert "(forgotten)" in text


def test_no_other_file_is_overwritten_and_a_missing_one_is_named(path, capsys):
    assert main(["report"]) == 1
    assert f"there is no knowledge file at {path}" in capsys.readouterr().err
    before = afternoon(path).read_bytes()
    assert main(["report", "--output", str(path)]) == 1
    assert "is not a report" in capsys.readouterr().err
    assert path.read_bytes() == before
