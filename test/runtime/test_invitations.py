import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from ddl_ros.data.entries import Enrolment
from ddl_ros.errors import Refusal
from ddl_ros.runtime.invitations import Invitations
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.cli import main


def enrolled(path, *teachers):
    with KnowledgeFile(path, write=True) as file:
        for teacher in teachers:
            file.append(Enrolment(teacher=teacher))
    return path


@pytest.fixture
def file(tmp_path):
    return enrolled(tmp_path / "k.ddl", "ana", "ben")


@pytest.fixture
def ddl(file, capsys):
    def run(*words, status=0):
        assert main([*map(str, words), "--knowledge", str(file)]) == status
        return "".join(capsys.readouterr())

    return run


def invited(ddl, *words):
    [link] = [line for line in ddl("invite", *words).splitlines() if line.startswith("http")]
    return link.split("/")[3]


def test_inviting_enrols_and_a_new_link_ends_only_that_teachers_earlier_one(file, ddl):
    served = Invitations(file)
    first, bens = invited(ddl, " Cy"), invited(ddl, "ben")
    assert (served.find(first).teacher, served.find(first).is_operator) == ("cy", False)
    second = invited(ddl, "cy", "--operator")
    assert not served.find(first) and served.find(second).is_operator and served.find(bens)
    assert len(second) >= 22 and served.path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "commands",
    [
        ["invite Ana --revoke"],
        ["set-aside teacher Ana", "restore teacher ana"],
        ["forget ana --yes", "enrol ana"],
    ],
)
def test_a_link_ends_for_good_with(file, ddl, commands):
    anas, bens = invited(ddl, "ana"), invited(ddl, "ben")
    for command in commands:
        ddl(*command.split())
    served = Invitations(file)
    assert not served.find(anas) and served.find(bens)
    assert '"ana"' not in served.path.read_text()


def test_nobody_is_invited_who_is_set_aside_or_to_a_file_that_is_not_there(file, ddl):
    ddl("set-aside", "teacher", "ana")
    assert "ana is set aside" in ddl("invite", "ana", status=1)
    assert "ben has no link" in ddl("invite", "ben", "--revoke", status=1)
    file.unlink()
    assert "there is no knowledge file" in ddl("invite", "ben", status=1)


def test_a_link_holds_neither_for_a_new_file_in_the_same_place_nor_for_a_copy(file, ddl, tmp_path):
    token = invited(ddl, "ana")
    assert not Invitations(enrolled(shutil.copy(file, tmp_path / "copy.ddl"))).find(token)
    file.unlink()
    assert not Invitations(enrolled(file, "ana")).find(token)


def test_no_file_and_no_export_holds_a_link(file, ddl, tmp_path):
    token = invited(ddl, "ana")
    ddl("export", tmp_path / "export")
    assert not any(token.encode() in each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())


def test_links_made_at_the_same_time_are_all_kept(file):
    names = [f"teacher {number}" for number in range(12)]
    enrolled(file, *names)
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda name: Invitations(file).invite(name), names))
    assert [Invitations(file).find(path.strip("/")).teacher for path in paths] == names


def test_a_damaged_list_lets_nobody_in_and_says_what_to_do(file, ddl):
    token, served = invited(ddl, "ana"), Invitations(file)
    assert served.find(token)
    served.path.write_text("[")
    with pytest.raises(Refusal, match="remove it, and invite everyone again"):
        served.find(token)
