"""Whole sessions, through the commands that people use."""

import json
import os
import re
import signal
from pathlib import Path

from corridor import corridor

from ddl_ros.store.knowledge_file import KnowledgeFile


def children(process):
    ids = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return {Path(f"/proc/{id}/cmdline").read_text().split("\0")[3]: int(id) for id in ids}


def test_the_tour_teaches_a_robot_and_teach_and_drive_carry_on_from_its_file(graph, tmp_path, patient):
    def ddl(*words):
        process = graph.ddl(*words)
        graph.wait_for(lambda: process.poll() is not None, f"ddl {words[0]}", timeout=240)
        assert process.returncode == 0, process.output
        return process.output

    def status():
        return json.loads(ddl("status", "--json", "--knowledge", file))

    def launch(mode):
        options = ("sim:=builtin", f"scenario:={scenario}", patient)
        process = graph.ddl(mode, *options, "--knowledge", file, "--domain", graph.domain)
        graph.wait_for_output(process, "Simulating")
        graph.wait_for_output(process, f"{file} holds {toured['pairs']} pairs")
        return process

    scenario, file = corridor(tmp_path), tmp_path / "k.ddl"
    told = ddl("tour", scenario, "--knowledge", file, "--demonstrations", 1, "--runs", 2, "--trials", 1)
    assert re.search(r"before +1 of 1 .* s\nafter +\d of 1", told)
    assert re.search(r"bold wishes .*\ncalm wishes .*the robot drives +\d\.\d\d +\d\.\d\d\n", told, re.DOTALL)
    assert f"teach sim:=builtin knowledge:={file}" in told
    assert f"{file.stem}_report.html\n" in told
    assert told.endswith(f"invite NAME --operator --knowledge {file}\n")
    assert "Who drives where?" in file.with_name(f"{file.stem}_report.html").read_text()
    toured = status()
    assert (toured["demonstrations"], toured["runs"]) == (2, 4)
    assert [teacher["name"] for teacher in toured["teachers"]] == ["bold", "calm", "spoiler"]
    with KnowledgeFile(file) as stored:
        assert stored.knowledge.overview().outlook.startswith("Teaching has")

    teach = launch("teach")
    graph.wait_for_output(teach, "Ready to drive")
    os.kill(children(teach)["policy_executor"], signal.SIGKILL)
    graph.wait_for(lambda: teach.output.count("Ready to drive") == 2, "the executor to be started again")
    assert "Run 5 ended (goal)" in ddl("run")
    assert "by calm is about run 5 from 1" in ddl(
        "critique", "Calm", -1, "--start", 1, "--end", 3, "--advice", "slower"
    )
    nodes = children(teach)
    assert teach.end() == 0
    assert "Traceback" not in teach.output
    assert not any(Path(f"/proc/{id}").exists() for id in nodes.values())
    assert status()["critiques"] == toured["critiques"] + 1

    before = file.read_bytes()
    drive = launch("drive")
    assert "(goal)" in ddl("run")
    assert drive.end(signal.SIGTERM) == 0
    assert file.read_bytes() == before


def test_the_tour_teaches_a_second_place_and_the_robot_goes_round_them_and_home(graph, tmp_path, patient):
    trip = "side_trip: {start: door, goal: desk, end: shelf, teacher: calm, route: [[2, 1.2], [3, 1.2]]}\n"
    brief = ("--demonstrations", 1, "--runs", 0, "--trials", 1)
    tour = graph.ddl("tour", corridor(tmp_path, trip), "--knowledge", tmp_path / "k.ddl", *brief)
    graph.wait_for(lambda: tour.poll() is not None, "ddl tour", timeout=240)
    assert re.search(
        r"reached shelf\n.*reached desk\n.*reached door\n +The robot is home, 0\.[0-2]",
        tour.output,
        re.DOTALL,
    )


def test_a_node_that_cannot_work_ends_the_session_with_its_reason(graph, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a knowledge file, and worth keeping. " * 50)
    teach = graph.finish(graph.ddl("teach", f"knowledge:={tmp_path / 'notes.txt'}"))
    assert teach.returncode == 1
    assert "is damaged or no knowledge file" in teach.output
    assert "Traceback" not in teach.output
