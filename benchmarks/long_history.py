"""How long does a critique or a retraction take to be in effect after many runs? In processor time."""

import argparse
import dataclasses
import time

import numpy as np

from ddl_ros.data.entries import Critique, SetAside, new_id
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import Session, settings_of, show
from ddl_ros.store.codec import encode

DRIVEN = 6  # runs; the history repeats them and their critiques
TRIES = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs, school, rng = parser.parse_args().runs, load_scenario("school_run"), np.random.default_rng(0)
    session = Session(school, settings_of(school), 0, show(school, 0))
    trials, history = [session.watch() for _ in range(DRIVEN)], session.knowledge.history
    began = time.process_time()
    while len(history.runs) < runs:
        trial = trials[len(history.runs) % DRIVEN]
        session.tell(run := dataclasses.replace(trial.run, id=new_id()))
        for number in history.critiques_of[trial.run.id]:
            session.tell(dataclasses.replace(history.critiques[number - 1], id=new_id(), run=run.id))
    size, spent = len(encode(session.knowledge.state.method)) / 1e6, time.process_time() - began
    print(f"{runs} runs and {len(history.critiques)} critiques: {spent:.0f} s, {size:.1f} MB")

    old = rng.choice(len(history.critiques), TRIES, replace=False) + 1
    entries = {
        "a critique of a whole run": [
            Critique(teacher="calm", run=history.runs[at].id, score=-1, advice="slower")
            for at in rng.integers(runs, size=TRIES)
        ],
        "a retraction": [SetAside(subject="critique", name=str(number)) for number in old],
    }
    for label, some in entries.items():
        seconds = []
        for entry in some:
            began = time.process_time()
            session.tell(entry)
            seconds.append(time.process_time() - began)
        print(f"{label}: median {1e3 * np.median(seconds):.0f} ms, at most {1e3 * max(seconds):.0f} ms")


if __name__ == "__main__":
    main()
