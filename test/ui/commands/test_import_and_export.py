import shutil

import pytest
from bag_files import drive, room, write_bag

from ddl_ros.data.entries import Demonstration
from ddl_ros.perception.view import Scan
from ddl_ros.store.database import read_summary
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.cli import main


@pytest.fixture
def knowledge(tmp_path):
    return tmp_path / "files" / "task.ddl"


@pytest.fixture
def ddl(knowledge, capsys):
    def run(command, *words):
        status = main([command, "--knowledge", str(knowledge), *map(str, words)])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def lap(tmp_path):
    return write_bag(tmp_path / "lap", drive())


def pairs_by_teacher(knowledge):
    return {teacher["name"]: teacher["pairs"] for teacher in read_summary(knowledge)["teachers"]}


def test_several_bags_are_imported_and_a_refused_one_does_not_stop_the_rest(ddl, knowledge, lap, tmp_path):
    empty, other = write_bag(tmp_path / "empty", []), write_bag(tmp_path / "other", drive(2), "ros1")
    status, output = ddl("import", lap, empty, other, "--teacher", "Ana")
    assert (status, pairs_by_teacher(knowledge)) == (1, {"ana": 50})
    assert "30 pairs (30 moving) from 30 scans" in output
    assert "empty.db3: the bag holds no messages" in output
    assert "2 of 3 bags" in output


def test_a_recording_is_not_doubled_even_renamed_converted_or_under_another_name(
    ddl, knowledge, lap, tmp_path
):
    renamed = shutil.copy(lap / "lap.db3", tmp_path / "renamed.db3")
    assert "already imported" in ddl("import", lap, renamed, "--teacher", "ana")[1]
    status, output = ddl("import", write_bag(tmp_path / "converted", drive(), "mcap"), "--teacher", "ben")
    assert (status, pairs_by_teacher(knowledge)) == (0, {"ana": 30})
    assert "already imported, as demonstration 1 by ana" in output


def test_a_mistaken_import_is_replaced_by_setting_it_aside_and_importing_again(ddl, knowledge, lap):
    ddl("import", lap, "--teacher", "ana")
    assert "ddl set-aside demonstration 1" in ddl("import", lap, "--teacher", "ben", "--again")[1]
    ddl("set-aside", "demonstration", 1)
    assert "--again" in ddl("import", lap, "--teacher", "ben")[1]
    assert pairs_by_teacher(knowledge) == {"ana": 0}
    for again in (["--again"], ["--again"], []):
        ddl("import", lap, "--teacher", "ben", *again)
        assert pairs_by_teacher(knowledge) == {"ana": 0, "ben": 30}


def test_a_refusal_leaves_no_file_behind(ddl, knowledge, lap, tmp_path):
    slit = [
        (t, topic, Scan(room(t).ranges, 0.0, 0.005, 0.1, 9) if topic == "/scan" else m)
        for t, topic, m in drive()
    ]
    for words, cause in [
        ([lap], "with --teacher"),
        ([lap, "--teacher", " "], "name is needed"),
        ([lap, tmp_path / "typo", "--teacher", "ana"], "typo does not exist"),
        ([write_bag(tmp_path / "slit", slit), "--teacher", "ana"], "degrees of view"),
    ]:
        status, output = ddl("import", *words)
        assert (status, cause in output, knowledge.parent.exists()) == (1, True, False)


def test_limits_come_from_the_robot_model_or_a_parameter_file(ddl, knowledge, lap, tmp_path):
    (tmp_path / "p.yaml").write_text("/**:\n  ros__parameters:\n    robot: {max_speed: 0.125}\n")
    ddl("import", lap, "--teacher", "ana", "--robot", "turtlebot3_burger")
    ddl(
        "import",
        write_bag(tmp_path / "b", drive(2)),
        "--teacher",
        "ana",
        "--params-file",
        tmp_path / "p.yaml",
    )
    with KnowledgeFile(knowledge) as file:
        speeds = [entry.commands[:, 0].max() for entry in file.entries() if isinstance(entry, Demonstration)]
    assert speeds == pytest.approx([0.22, 0.125])


def test_an_export_imports_into_another_file_under_its_own_teachers(ddl, knowledge, lap, tmp_path):
    ddl("import", lap, "--teacher", "../Ana/")
    for seconds in (1, 2):
        ddl("import", write_bag(tmp_path / f"b{seconds}", drive(seconds)), "--teacher", "ben")
    ddl("set-aside", "demonstration", 2)
    assert ddl("export", tmp_path / "out")[0] == 0
    assert (tmp_path / "out/demonstrations/0001-ana/0001-ana.mcap").exists()
    assert "0 pairs are new" in ddl("import", tmp_path / "out")[1]
    ddl("import", tmp_path / "out/demonstrations", "--knowledge", tmp_path / "copy.ddl")
    assert (
        pairs_by_teacher(tmp_path / "copy.ddl") == pairs_by_teacher(knowledge) == {"../ana/": 30, "ben": 20}
    )


def test_an_export_never_overwrites(ddl, lap, tmp_path):
    assert ddl("export", tmp_path / "out")[0] == 1
    assert not (tmp_path / "out").exists()
    ddl("import", lap, "--teacher", "ana")
    assert ddl("export", tmp_path / "out", "--format", "csv")[0] == 0
    assert {file.suffix for file in (tmp_path / "out").iterdir()} == {".csv"}
    (tmp_path / "out/pairs.csv").write_text("my notes")
    status, output = ddl("export", tmp_path / "out")
    assert (status, "never overwrites" in output) == (1, True)
    assert (tmp_path / "out/pairs.csv").read_text() == "my notes"


def test_an_import_goes_through_the_knowledge_base_while_that_runs(graph, knowledge, lap, tmp_path):
    base = graph.start("knowledge_base", {"knowledge": str(knowledge)})
    graph.wait_for_output(base, str(knowledge))
    for expected in ("kept demonstration 1", "already imported"):
        importer = graph.finish(graph.ddl("import", lap, "--teacher", "ana", "--knowledge", knowledge))
        assert (importer.returncode, expected in importer.output) == (0, True)
    assert graph.finish(graph.ddl("export", tmp_path / "out", "--knowledge", knowledge)).returncode == 0
    assert (base.poll(), pairs_by_teacher(knowledge)) == (None, {"ana": 30})


def test_a_fleets_parameter_file_needs_the_robots_namespace(ddl, knowledge, lap, tmp_path):
    section = "/{}/**:\n  ros__parameters:\n    robot: {{max_speed: {}}}\n"
    (tmp_path / "p.yaml").write_text(section.format("a", 0.125) + section.format("b", 0.25))
    words = ("import", lap, "--teacher", "ana", "--params-file", tmp_path / "p.yaml")
    assert "say which with --namespace" in ddl(*words)[1]
    ddl(*words, "--namespace", "a")
    with KnowledgeFile(knowledge) as file:
        assert [
            entry.commands[:, 0].max() for entry in file.entries() if isinstance(entry, Demonstration)
        ] == [0.125]
