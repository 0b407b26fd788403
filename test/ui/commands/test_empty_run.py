"""A run that was stopped before its first command is in the record like any other."""

from afternoon import afternoon, knowledge_in

from ddl_ros.control.run_loop import RunLoop
from ddl_ros.data.entries import Critique
from ddl_ros.perception.view import Coverage
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.cli import main


def test_every_command_takes_a_run_without_a_single_scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with KnowledgeFile(afternoon(tmp_path / "k.ddl"), write=True) as file:
        run = RunLoop(file.knowledge.policy(), Coverage()).report()
        file.append(Critique(teacher="ben", run=run.id, score=-1, moment=0.0, comment="too soon"))
        file.append(run)

    for command in ("report", "export", "fork b.ddl --at-run 7", "set-aside run 7", "forget zelda --yes"):
        assert main([*command.split(), "--knowledge", "k.ddl"]) == 0

    assert "too soon" in (tmp_path / "k_report.html").read_text()
    assert (tmp_path / "k_export/runs/0007-run").is_dir()
    assert len(knowledge_in(tmp_path / "b.ddl").history.runs) == 7
