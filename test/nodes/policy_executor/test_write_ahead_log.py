import shutil
import time

import numpy as np
from hallway import demonstration, taught, view_from

from ddl_ros.control.run_loop import RunLoop
from ddl_ros.nodes.policy_executor.write_ahead_log import DIED, RunWriteAheadLog, runs_left_in
from ddl_ros.perception.view import Coverage


def test_the_parts_of_a_run_join_to_the_report_that_it_would_have_had(tmp_path):
    loop = RunLoop(taught(demonstration("ana", 1.0)).policy(), Coverage())
    log = RunWriteAheadLog(tmp_path / "live", loop, "")
    for tick in range(20):
        loop.step(tick / 10, view_from(tick / 10), touching=5 < tick < 12)
        if tick % 3 == 1:
            log.extend()
    assert list(runs_left_in(tmp_path / "live")) == []

    for attempt in range(1000):  # a thread is writing
        [(found, _)] = runs_left_in(shutil.copytree(tmp_path / "live", tmp_path / f"killed{attempt}"))
        if len(found) == 20:
            break
        time.sleep(0.01)
    np.testing.assert_equal(vars(found), {**vars(loop.report()), "ending": "fault", "reason": DIED})
