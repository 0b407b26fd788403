"""Random nodes are killed at random moments of a live session. DDL_KILLS says how many times."""

import os
import random
import signal

from busy_lab import ROBOT_NODES, Desk, Lab
from hallway import demonstration
from hallway_robot import PATIENT, knowledge_file

from ddl_ros.data.entries import Enrolment

KILLS = int(os.environ.get("DDL_KILLS", 5))
NODES = ("knowledge_base", *ROBOT_NODES)
PARAMETERS = {**PATIENT, "timeouts.link": 2.0, "timeouts.executor": 2.0}


def test_no_acknowledged_item_is_lost_or_doubled_and_the_file_stays_intact(graph, tmp_path):
    rng = random.Random(0)
    path = knowledge_file(tmp_path, demonstration("ana", 1.0, end=1.5), Enrolment(teacher="ben"))
    lab, desk = Lab(graph, path, random.Random(1)), Desk(graph)
    nodes = {name: lab.start(name, PARAMETERS) for name in rng.sample(NODES, len(NODES))}
    lab.add(lab.teacher(desk, share_of_demonstrations=0.4))
    for name in ("ana", "ben"):
        lab.add(lab.critic(name, [desk], period=0.2))
    graph.wait_for(lambda: lab.demonstrations and lab.runs and lab.critiques, "the session to get going")

    victims = [name for _ in range(0, KILLS, len(NODES)) for name in rng.sample(NODES, len(NODES))]
    for name in victims[:KILLS]:
        graph.pause(rng.uniform(0, 4))  # a node takes a second or two to start, so some die meanwhile
        assert nodes[name].end(signal.SIGKILL) == -signal.SIGKILL, f"{name} had ended by itself"
        lab.require_intact()
        nodes[name] = lab.start(name, PARAMETERS)

    lab.close()
    lab.require_all_kept_once([desk])
    assert all(node.poll() is None for node in nodes.values())
    print(
        f"{KILLS} kills; acknowledged and kept once: {len(lab.demonstrations)} demonstrations, "
        f"{len(lab.runs)} runs, {len(lab.critiques)} critiques"
    )
