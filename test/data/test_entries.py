import dataclasses
import math

import numpy as np
import pytest
from hallway import demonstration

from ddl_ros.data.entries import Critique, teacher_name
from ddl_ros.errors import Refusal


def test_spellings_of_a_name_are_one_teacher():
    assert {teacher_name(name) for name in ["Ana", " ana", "ANA\n"]} == {"ana"}
    assert teacher_name("Jose\u0301  Mari\u0301a") == teacher_name("jos\xe9 mar\xeda")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"teacher": " "}, "name is needed"),
        ({"teacher": "a" * 65}, "at most 64"),
        ({"teacher": "a\x1b[0m"}, "printable"),
        ({"score": math.nan}, "from -1 to 1, not nan"),
        ({"score": 2}, "from -1 to 1, not 2"),
        ({"start": 5, "end": 3}, "must end after its start"),
        ({"start": -1}, "'start' must be a number of seconds"),
        ({"start": 1, "moment": 2}, "not of both"),
        ({"advice": "slowr"}, "did you mean 'slower'"),
        ({"comment": "x" * 2001}, "at most 2000"),
    ],
)
def test_a_bad_critique_is_refused_with_its_cause(fields, message):
    with pytest.raises(Refusal, match=message):
        Critique(**{"teacher": "ana", "run": "r", "score": 0, **fields})


@pytest.mark.parametrize("typed", ["left", "More left", "more_left "])
def test_advice_is_taken_as_people_type_it(typed):
    assert Critique(teacher="ana", run="r", score=0, advice=typed).advice == "left"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"commands": np.zeros((101, 3))}, "never moved"),
        ({"commands": np.full((101, 3), np.nan)}, "'commands' must be finite"),
        ({"views": np.ones((100, 360))}, "'views' must have shape"),
        ({"times": np.arange(101)[::-1]}, "must not go back"),
    ],
)
def test_a_malformed_demonstration_is_refused(fields, message):
    with pytest.raises(Refusal, match=message):
        dataclasses.replace(demonstration("ana", 1.0), **fields)
