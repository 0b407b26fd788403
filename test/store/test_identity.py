import shutil
from pathlib import Path

import pytest
from hallway import demonstration

from ddl_ros.store.identity import answers_to, read_identity, token_of
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.cli import main


def served(path):
    with KnowledgeFile(Path(path), write=True) as file:
        return file.identity


@pytest.fixture
def path(tmp_path):
    with KnowledgeFile(tmp_path / "k.ddl", write=True) as file:
        file.append(demonstration("ana", 2.0))
    return file.path


def test_a_moved_file_keeps_its_identity_and_a_new_one_in_its_place_has_another(path):
    identity = served(path)
    moved = path.rename(path.with_name("moved.ddl"))
    assert not answers_to(served(path), identity) and not answers_to(served(path), token_of(path))
    assert read_identity(moved) == served(moved) == identity


def test_a_fork_and_a_copy_beside_the_original_are_other_files(path):
    assert main(["fork", str(fork := path.with_name("fork.ddl")), "--knowledge", str(path)]) == 0
    copy, identity = shutil.copy(path, path.with_name("copy.ddl")), read_identity(path)
    assert not answers_to(served(fork), identity) and not answers_to(served(copy), identity)
    assert served(path) == identity


def test_a_copy_that_is_put_back_is_the_same_file(path):
    identity, copy = served(path), shutil.copy(path, path.with_name("copy.ddl"))
    assert served(Path(copy).replace(path)) == identity


def test_a_file_is_the_same_after_forgetting(path):
    identity = served(path)
    assert main(["forget", "ana", "--yes", "--knowledge", str(path)]) == 0
    assert served(path) == f"{identity}+1" and answers_to(served(path), identity)


def test_a_file_from_before_identities_answers_to_its_old_path_wherever_it_goes(tmp_path):
    old = Path(__file__).with_name("format1.ddl")
    path = Path(shutil.copy(old, tmp_path))
    assert read_identity(path) == token_of(path)
    identity = served(path)
    assert answers_to(served(path.rename(tmp_path / "moved.ddl")), token_of(path))
    assert not answers_to(served(shutil.copy(old, tmp_path)), identity)
