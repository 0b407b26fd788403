import pytest

from ddl_ros.errors import Refusal
from ddl_ros.yaml_file import MAX_BYTES, read_yaml

TEXT = "name: Zoë\nrobot:\n  radius: 0.2\n"


def read(tmp_path, content):
    path = tmp_path / "file.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_yaml(path)


@pytest.mark.parametrize(
    "content",
    [TEXT, TEXT.encode("utf-8-sig"), TEXT.encode("utf-16"), TEXT.replace("\n", "\r\n"), f"---\n{TEXT}---\n"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == {"name": "Zoë", "robot": {"radius": 0.2}}


def test_a_file_of_comments_has_no_keys(tmp_path):
    assert read(tmp_path, "# nothing yet\n") == {}


def test_a_merged_key_may_be_overridden(tmp_path):
    assert read(tmp_path, "a: &a {x: 1, y: 2}\nb: {<<: *a, x: 3}\n")["b"] == {"x": 3, "y": 2}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a:\n  b: 1\n  b: 2\n", "line 3: 'b' was already given on line 2"),
        ("a:\n\tb: 1\n", "line 2: YAML allows no tab"),
        ("a: [1, 2\nb: 3\n", "line 2: .*from line 1"),
        ("a: 1\nb:\xa02\nc: 3\n", "line 2: a no-break space"),
        ("- a\n- b\n", "line 1: expected lines of the form 'key: value'"),
        ("a: 1\n---\nb: 2\n", "2 documents"),
        ("a: 1\nb: 2024-13-01\n", "line 2: cannot read the value '2024-13-01'"),
        ("a: !!python/name:os.getcwd\n", "line 1: could not determine a constructor"),
        (TEXT.encode("latin-1"), "not UTF-8"),
        ("a: &a [*a, *a]\n", "more than 100000 values"),
        ("a: " + "[" * 1000, "nested too deeply"),
        ("#" * (MAX_BYTES + 1), "larger than 256 kB"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(tmp_path, content, words):
    with pytest.raises(Refusal, match=f"file.yaml.*{words}"):
        read(tmp_path, content)


def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(Refusal, match=r"absent\.yaml: No such file"):
        read_yaml(tmp_path / "absent.yaml")
