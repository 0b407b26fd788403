"""Five robots and ten critics on one knowledge base, for as many minutes as DDL_FLEET_MINUTES says."""

import os
import random

import pytest
from busy_lab import ROBOT_NODES, Desk, Lab
from hallway import demonstration
from hallway_robot import PATIENT, knowledge_file

from ddl_ros.data.entries import Enrolment

MINUTES = float(os.environ.get("DDL_FLEET_MINUTES", 0))
ROBOTS = [f"robot{number}" for number in range(5)]
CRITICS = [f"critic {number}" for number in range(10)]
PARAMETERS = {**PATIENT, "timeouts.link": 5.0, "timeouts.executor": 5.0, "knowledge_namespace": "lab"}
SLACK = 0.03  # share by which a node may grow once it is warm
ENTRY = 0.004  # MB more for knowledge_base, for each entry that joins the history which it holds


@pytest.mark.skipif(not MINUTES, reason="DDL_FLEET_MINUTES is not set")
def test_memory_stays_flat_but_for_the_history_and_all_end_with_the_same_knowledge(graph, tmp_path):
    path = knowledge_file(tmp_path, demonstration("ana", 1.0), *(Enrolment(teacher=name) for name in CRITICS))
    lab, desks = Lab(graph, path, random.Random(0)), [Desk(graph, robot) for robot in ROBOTS]
    nodes = {"knowledge_base": [lab.start("knowledge_base", {}, "lab")]}
    nodes |= {name: [lab.start(name, PARAMETERS, robot) for robot in ROBOTS] for name in ROBOT_NODES}
    for executor in nodes["policy_executor"]:
        graph.wait_for_output(executor, "Ready to drive")
    for desk in desks:
        lab.add(lab.teacher(desk, share_of_demonstrations=0.05))
    for name in CRITICS:
        lab.add(lab.critic(name, desks, period=3.0))

    fifths, entries = [], []
    for _ in range(5):
        graph.pause(60 * MINUTES / 5)
        fifths.append({name: max(node.megabytes for node in each) for name, each in nodes.items()})
        entries.append(len(lab.demonstrations | lab.runs | lab.critiques))
    lab.close()
    lab.require_all_kept_once(desks)

    print(f"{len(lab.demonstrations)} demonstrations, {len(lab.runs)} runs, {len(lab.critiques)} critiques")
    for name in nodes:
        print(f"{name}, MB after each fifth:", *(f"{fifth[name]:.1f}" for fifth in fifths))
    print("Entries after each fifth:", *entries)
    for name in nodes:
        history = ENTRY * (entries[-1] - entries[0]) if name == "knowledge_base" else 0
        assert fifths[-1][name] < fifths[0][name] * (1 + SLACK) + history, name
