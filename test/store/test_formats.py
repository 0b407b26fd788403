"""A file as each format's first release wrote it. These files are never made again."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hallway import drive, view_from

from ddl_ros.data.entries import Enrolment
from ddl_ros.store.knowledge_file import KnowledgeFile


def test_a_file_of_format_1_opens_whole_and_carries_on(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("format1.ddl"), tmp_path))

    with KnowledgeFile(path, write=True) as file:
        ana, ben, cleo, run, advice, praise, retraction = file.entries()
        file.append(Enrolment(teacher="dan"))

        assert file.knowledge.history.teachers == ["ana", "ben", "cleo", "dan"]
        assert file.knowledge.summary()["set_aside"] == ["critique 2"]
        assert drive(file.knowledge)[0].ending == "goal"
    assert (ana.teacher, len(ana), ben.source, len(ben), cleo.teacher) == ("ana", 21, "hall.bag", 11, "cleo")
    assert ana.views[10] == pytest.approx(view_from(1), rel=1e-3)
    assert np.array_equal(ben.commands, np.tile([2, 0, 0], (11, 1)))
    assert (run.ending, run.views.shape, run.settings["method"]) == ("goal", (len(run), 360), "default")
    assert (advice.run, advice.start, advice.advice, advice.comment) == (run.id, 0.5, "left", "très près")
    assert (praise.moment, retraction.subject) == (1.0, "critique")
