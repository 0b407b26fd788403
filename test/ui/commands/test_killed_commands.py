"""A command that is killed can be given again, and then leaves nothing of its first attempt."""

import signal
import subprocess
import sys

import pytest
from afternoon import afternoon

from ddl_ros.store.scratch import scratch_folder
from ddl_ros.ui.cli import main

KILLED = """
import os, pathlib, sys
from ddl_ros.ui.cli import main

def audit(event, arguments, renames=[]):
    if event == "os.rename" and pathlib.Path.cwd() in pathlib.Path(arguments[1]).resolve().parents:
        renames.append(arguments)
        if len(renames) == int(sys.argv[1]):
            os.kill(os.getpid(), 9)

sys.addaudithook(audit)
main(sys.argv[2:])
"""


@pytest.fixture(autouse=True)
def _knowledge(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DDL_KNOWLEDGE", str(afternoon(tmp_path / "k.ddl")))


@pytest.mark.parametrize(
    ("words", "rename"),
    [
        ("export out --format csv", 1),
        ("export out --format csv", 3),
        ("report --output out.html", 1),
        ("fork out.ddl", 1),
        ("forget zelda --yes", 1),
    ],
)
def test_the_retry_works_and_clears_up(tmp_path, words, rename):
    killed = subprocess.run([sys.executable, "-c", KILLED, str(rename), *words.split()], check=False)
    assert killed.returncode == -signal.SIGKILL and list(tmp_path.rglob(".*unfinished*"))
    assert main(words.split()) == 0
    assert not list(tmp_path.rglob(".*unfinished*"))


def test_an_export_clears_what_an_earlier_release_left_but_not_one_that_is_under_way(tmp_path):
    (tmp_path / "out" / ".unfinished_k3_x9q2a" / "runs").mkdir(parents=True)
    with scratch_folder(tmp_path / "out") as under_way:
        assert main(["export", "out", "--format", "csv"]) == 1 and under_way.exists()
    assert main(["export", "out", "--format", "csv"]) == 0
