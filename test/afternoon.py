"""A short session in the hallway, written to a knowledge file."""

import numpy as np
from hallway import demonstration, reported

from ddl_ros.data.entries import Critique, Enrolment
from ddl_ros.store.knowledge_file import KnowledgeFile


def run_on(file, number, pace=1.0, **fields):
    """Append a made-up run that followed a demonstration, this many times as fast."""
    source = file.knowledge.history.demonstrations[number - 1]
    pairs, count = np.arange(source.first, source.rows.stop), source.count
    driven = {
        "times": np.linspace(0, source.duration / pace, count),
        "views": np.ones((count, 360)),
        "duration": source.duration / pace,
        "commands": pace * file.knowledge.pairs.commands[pairs],
        "advised": np.tile([np.log(pace), 0], (count, 1)),
        "progress": file.knowledge.pairs.progress[pairs],
    }
    file.append(run := reported(pairs, **{**driven, **fields}))
    return run


def afternoon(path):
    """Zelda measures out the route and drives runs 1 to 4, Ben 5 and 6. Cat only critiques, and is wrong."""
    with KnowledgeFile(path, write=True) as file:
        file.append(demonstration("zelda", 0.5, y=0.3, source="first_bag/first_bag.mcap"))
        file.append(demonstration("ben", 1.0, y=-0.3, start=2.0))
        file.append(Enrolment(teacher="cat"))
        run = run_on(file, 1)
        file.append(Critique(teacher="zelda", run=run.id, score=1, comment="my secret remark"))
        file.append(Critique(teacher="ben", run=run.id, score=-1, start=6, end=14, advice="slower"))
        file.append(Critique(teacher="cat", run=run.id, score=-1, start=6, end=14, advice="faster"))
        braking = np.isin(np.arange(len(run)), [75, 95, 115, 135])
        (
            run_on(file, 1, 2, interventions=braking),
            run_on(file, 1, 2, interventions=braking),
            run_on(file, 1, 0.5),
        )
        run = run_on(file, 2)
        file.append(
            Critique(teacher="ben", run=run.id, score=-1, advice="faster", comment="Zelda's is worse")
        )
        run_on(file, 2)
    return path


def knowledge_in(path):
    with KnowledgeFile(path) as file:
        return file.knowledge
