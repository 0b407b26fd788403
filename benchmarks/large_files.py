"""Large knowledge files for the speed benchmarks, made from one simulated session of `school_run`.

Its demonstrations are repeated with fresh lidar noise, and its watched runs and their critiques under new IDs
and the names of ten scripted teachers. Files are kept in SCRATCH, which may be deleted at any time.
"""

import contextlib
import dataclasses
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ddl_ros.data.entries import Critique, Demonstration, Enrolment, Entry, Run, new_id
from ddl_ros.store.database import InUse, connect
from ddl_ros.store.knowledge_file import KnowledgeFile, insert

SCRATCH = Path(os.environ.get("DDL_SCRATCH") or Path(tempfile.gettempdir(), f"ddl_benchmarks_{os.getuid()}"))
SCENARIO = "school_run"
TEACHERS = ["bold", "calm", *(f"scripted {number}" for number in range(3, 11))]
NOISE = 0.01  # m


def large_file(folder: Path, pairs: int, runs: int = 0, critiques_a_run: int = 10) -> Path:
    """A copy, in `folder`, of a file of at least so many pairs, and never fewer than about 4 000."""
    kept = SCRATCH / f"{pairs}_pairs_{runs}_runs_{runs * critiques_a_run}_critiques.ddl"
    if not kept.exists():
        _write(kept, _entries(pairs, runs, critiques_a_run))
    with contextlib.suppress(InUse):
        KnowledgeFile(kept, write=True).close()  # replays again if the method has changed
    return Path(shutil.copy(kept, folder))


def session_record() -> list[Entry]:
    """Six demonstrations, 30 watched runs and their critiques."""
    if not (kept := SCRATCH / "session.ddl").exists():
        from ddl_ros.sim.scenario import load_scenario  # takes seconds
        from ddl_ros.sim.studies.session import Session, settings_of, show

        scenario = load_scenario(SCENARIO)
        session = Session(scenario, settings_of(scenario), 0, show(scenario, 0))
        for _ in range(scenario.watched_runs):
            session.watch()
        _write(kept, iter(session.record))
    with KnowledgeFile(kept) as file:
        return list(file.entries())


def _entries(pairs: int, runs: int, critiques_a_run: int) -> Iterator[Entry]:
    record, rng = session_record(), np.random.default_rng(0)
    shown = [entry for entry in record if isinstance(entry, Demonstration)]
    yield from shown
    count = sum(map(len, shown))
    for teacher, demo in zip(itertools.cycle(TEACHERS), itertools.cycle(shown)):
        if count >= pairs:
            break
        views = demo.views + NOISE * rng.standard_normal(demo.views.shape, np.float32)
        yield dataclasses.replace(demo, id=new_id(), teacher=teacher, views=views)
        count += len(demo)
    yield from (Enrolment(teacher=teacher) for teacher in TEACHERS)

    critiques = [entry for entry in record if isinstance(entry, Critique)]
    watched = [
        (run, [each for each in critiques if each.run == run.id]) for run in record if isinstance(run, Run)
    ]
    for run, said in itertools.islice(itertools.cycle(each for each in watched if each[1]), runs):
        yield (again := dataclasses.replace(run, id=new_id()))
        for critique in itertools.islice(itertools.cycle(said), critiques_a_run):
            yield dataclasses.replace(critique, id=new_id(), run=again.id, teacher=str(rng.choice(TEACHERS)))


def _write(path: Path, entries: Iterator[Entry]) -> None:
    """In one transaction, which is far quicker than appending them one by one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with contextlib.closing(connect(draft := Path(folder, path.name), create=True)) as database, database:
            for entry in entries:
                insert(database, entry)
        KnowledgeFile(draft, write=True).close()
        draft.replace(path)
