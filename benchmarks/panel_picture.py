"""Takes the README's picture of the panel: the real window and nodes, taught by scripted teachers."""

import argparse
import dataclasses
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from ddl_ros.bringup.domain_isolation import spare_domain
from ddl_ros.bringup.plan import plan
from ddl_ros.bringup.process_launcher import Launched
from ddl_ros.errors import Refusal
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import Session, settings_of, show
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.panel.widgets.panel import Panel
from ddl_ros.ui.panel.widgets.qt import QtWidgets

PATIENCE = 180.0  # s


def teach(file: Path, name: str, runs: int, seed: int) -> int:
    """Returns the number of the run whose driving is shared most evenly."""
    scenario = load_scenario(name)
    session = Session(scenario, settings_of(scenario), seed, show(scenario, seed))
    for _ in range(runs):
        session.watch()
    with KnowledgeFile(file, session.knowledge.settings, write=True) as knowledge:
        for entry in session.record:
            scripted = {"teacher": f"{entry.teacher} (scripted)"} if hasattr(entry, "teacher") else {}
            knowledge.append(dataclasses.replace(entry, **scripted))
    drivers = [session.knowledge.history.teachers_of(run.pairs) for run in session.knowledge.history.runs]
    return 1 + int(np.argmin([np.unique(each, return_counts=True)[1].max() / len(each) for each in drivers]))


def wait_for(condition, what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise Refusal(f"gave up waiting for {what}")
        QtWidgets.QApplication.processEvents()
        time.sleep(0.02)


def pose(panel: Panel, run: int) -> None:
    """Look at a run, and critique a stretch of it."""
    session, situation, review = panel.session, panel.session.situation, panel.session.review
    wait_for(lambda: len(situation.sighting.nodes) == 5 and len(situation.trail.scene.scan), "the nodes")
    wait_for(lambda: situation.teachers and situation.logbook.runs, "the history")
    session.pick_teacher(situation.teachers[1])
    review.show("run", run)
    wait_for(lambda: review.playback, "the run")
    review.select((0.2 * review.cursor, 0.33 * review.cursor))
    review.scrub(review.stretch[1])
    session.critique(1)
    wait_for(lambda: "weight" in session.notice.text, "the answer")
    panel.reputations.bring_forward()
    settled = time.monotonic() + 1
    wait_for(lambda: time.monotonic() > settled, "the tables")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=12)
    parser.add_argument("--seed", type=int, default=2, help="the default has a run that both teachers share")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs/images/panel.png")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, spare_domain() as domain:
        file = Path(folder, "school.ddl")
        run = teach(file, "school_run", options.runs, options.seed)
        planned = plan("teach", {"sim": "builtin", "knowledge": str(file), "domain": str(domain)})
        os.environ.update(planned.environment, QT_QPA_PLATFORM="offscreen", ROS_HOME=folder)
        application = QtWidgets.QApplication([])
        with Launched(planned, subprocess.DEVNULL):
            panel = Panel()
            try:
                panel.resize(panel.sizeHint())
                panel.show()
                pose(panel, run)
                panel.grab().save(f"{folder}/panel.png")
            finally:
                panel.close()
                application.quit()
        picture = Image.open(f"{folder}/panel.png").convert("RGB")
        picture.quantize(256, Image.MEDIANCUT, dither=Image.NONE).save(options.output, optimize=True)
    print(f"Wrote {options.output}.")


if __name__ == "__main__":
    main()
