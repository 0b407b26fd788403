import re

from ddl_ros.colours import NOBODY, teacher_colours


def test_a_large_class_gets_distinct_colours_and_a_newcomer_changes_nobodys():
    names = [f"teacher {number}" for number in range(100)]
    colours = teacher_colours(names)
    assert len({*colours.values(), NOBODY}) == 101
    assert all(re.fullmatch("#[0-9a-f]{6}", colour) for colour in colours.values())
    assert teacher_colours(names[:3]).items() <= colours.items()
