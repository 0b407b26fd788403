"""How the panel copes with a long history: 1 000 runs and 10 000 critiques, fetched over DDS.

Times are processor time on the thread that does the work, so other programs hardly change them.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from studies import print_table

sys.path.append(str(Path(__file__).parents[1] / "test"))

from hallway import demonstration, reported, view_from

from ddl_ros.bringup.domain_isolation import isolation, spare_domain
from ddl_ros.data.entries import Critique
from ddl_ros.data.settings import Settings
from ddl_ros.msg import Reputation, Reputations, Status
from ddl_ros.nodes.knowledge_base.history_service import HistoryService
from ddl_ros.ros.blocking_client import Client
from ddl_ros.ros.qos import LATCHED
from ddl_ros.runtime.replays import MOST_TICKS
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.panel.widgets.panel import Panel
from ddl_ros.ui.panel.widgets.qt import QtWidgets

RUNS, TEACHERS = 1000, [f"scripted {number}" for number in range(10)]


def fill(file: KnowledgeFile) -> None:
    """The paper's method gives a verdict for every critique. Only the long first run is put on disk."""
    rng = np.random.default_rng(0)
    for name in TEACHERS:
        file.append(demonstration(name, 1))
    places = np.linspace(0, 10, MOST_TICKS)
    long = reported(
        np.linspace(0, 1000, MOST_TICKS).astype(int),
        views=np.array([view_from(place) for place in places]),
        commands=np.tile([10 / (0.1 * MOST_TICKS), 0, 0], (MOST_TICKS, 1)),
    )
    file.append(long)
    for number in range(RUNS):
        run = reported(np.arange(400), duration=rng.uniform(40, 50)) if number else long
        file.knowledge.apply(run)
        for name in TEACHERS:
            file.knowledge.apply(Critique(teacher=name, run=run.id, score=rng.choice([-1.0, 1.0])))


def measure(client: Client, file: KnowledgeFile, panel: Panel) -> dict[str, float]:
    figures, window, server = {}, [], []
    logbook, review = panel.session.situation.logbook, panel.session.review

    def phase(name, condition, each_frame=lambda: None):
        window.clear()
        began = time.monotonic()
        while not condition() or time.monotonic() - began < 1:
            each_frame()
            for times, work in ((window, QtWidgets.QApplication.processEvents), (server, spin)):
                before = time.thread_time()
                work()
                times.append(time.thread_time() - before)
        figures[f"longest frame {name}, ms"] = 1000 * max(window)

    def spin():
        client.executor.spin_once(timeout_sec=0.01)

    phase("while opening", lambda: True)
    HistoryService(client.node, file)
    client.node.create_publisher(Status, "ddl/status", LATCHED).publish(Status())
    teachers = [Reputation(teacher=name, weight=1.0) for name in TEACHERS]
    client.node.create_publisher(Reputations, "ddl/reputations", LATCHED).publish(
        Reputations(teachers=teachers)
    )
    began = time.process_time()
    phase("while the history arrives", lambda: len(logbook.verdicts) == len(file.knowledge.verdicts))
    figures["whole history, both ends together, s"] = time.process_time() - began
    figures["longest page in knowledge_base, ms"] = 1000 * max(server)
    panel.reputations.bring_forward()
    phase("showing reputations", lambda: True)
    review.show("run", 1)
    phase("opening a five-minute run", lambda: review.playback)
    phase("scrubbing it", lambda: True, lambda: review.scrub(review.cursor - 1))
    return {
        "runs": len(logbook.runs),
        "critiques": len(logbook.critiques),
        "verdicts": len(logbook.verdicts),
        **figures,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, spare_domain() as domain:
        os.environ.update(isolation(domain), QT_QPA_PLATFORM="offscreen")
        with (
            KnowledgeFile(Path(folder, "long.ddl"), Settings(method="paper"), write=True) as file,
            Client() as client,
        ):
            fill(file)
            application = QtWidgets.QApplication([])
            panel = Panel()
            panel.resize(panel.sizeHint())
            panel.show()
            figures = measure(client, file, panel)
            panel.close()
            application.quit()
    if options.json:
        print(json.dumps(figures))
    else:
        print_table(
            "The panel",
            ("What", "Figure"),
            ((name, f"{round(value, 1):g}") for name, value in figures.items()),
        )


if __name__ == "__main__":
    main()
