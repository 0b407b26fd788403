"""A whole teaching session with scripted teachers, told as it happens."""

from __future__ import annotations

import dataclasses
import itertools
import os
import shlex
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

from ddl_ros.bringup.domain_isolation import spare_domain
from ddl_ros.bringup.plan import Plan, plan
from ddl_ros.bringup.process_launcher import Launched
from ddl_ros.data.entries import Enrolment
from ddl_ros.errors import Refusal
from ddl_ros.learning.wishes.overview import Overview
from ddl_ros.paths import knowledge_path
from ddl_ros.ros.blocking_client import Client
from ddl_ros.ros.remote_writer import RemoteWriter
from ddl_ros.runtime.status_text import teacher_table
from ddl_ros.sim.scenario import Scenario, load_scenario
from ddl_ros.sim.studies.session import chance
from ddl_ros.sim.teacher_spec import Teacher
from ddl_ros.sim.teachers.critics import Critic
from ddl_ros.store.database import read_summary
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.report.saving import save_report
from ddl_ros.ui.tour.scripted_teachers import ATTEMPTS, TELEOP_TOPIC, Classroom
from ddl_ros.ui.tour.side_trip import show_side_trip

PATIENCE = 90.0  # s; the simulator compiles at its first start
EXTREMES = 0.15  # share of the route that counts as its tight places, and as its open ones
SABOTEUR = Teacher(name="saboteur", critic="saboteur")
# In lock-step the robot stands still whenever a node is slow, so a silence is no danger.
LOCKSTEP = {
    "simulator.lockstep": True,
    "timeouts.link": 0.0,
    "timeouts.clock": 60.0,
    "timeouts.scan": 5.0,
    "timeouts.executor": 5.0,
    "critique_rate": 1000.0,
}


def tour(options: Namespace) -> None:
    began, scenario = time.monotonic(), load_scenario(options.scenario)
    scenario.require_teachers()
    if not options.no_saboteur and "saboteur" not in {teacher.critic for teacher in scenario.teachers}:
        scenario = dataclasses.replace(scenario, teachers=(*scenario.teachers, SABOTEUR))
    file = _new_file(options.knowledge)
    file.parent.mkdir(parents=True, exist_ok=True)
    with spare_domain() as domain, file.with_suffix(".log").open("wb") as log:
        planned = _plan(options, file, domain)
        os.environ.update(planned.environment)
        with Launched(planned, log) as launched, Client(patience=PATIENCE) as client:
            classroom = Classroom(client, scenario)
            try:
                client.wait_for(lambda: classroom.is_ready() or launched.ended(), "the nodes to start")
                if ended := launched.ended():
                    raise Refusal(f"{', '.join(ended)} did not start")
                print(f"Running, on this machine only: {', '.join(node.name for node in planned.nodes)}.")
                teach(client, classroom, scenario, options)
                _tell_what_was_learnt(file)
                if scenario.side_trip:
                    show_side_trip(classroom, scenario, scenario.side_trip, options.seed)
            except Refusal as refusal:
                raise Refusal(f"{refusal}\nThe nodes' own words are in {log.name}.") from None
    save_report(file, report := file.with_name(f"{file.stem}_report.html"))
    print(f"\nThat took {time.monotonic() - began:.0f} s. {_invitation(file, options.scenario)}")
    print(f"\nTo see what the robot has learnt, open this report in a browser:\n\n    {report.as_uri()}")
    print(f"\n{_how_to_join(file)}")


def _tell_what_was_learnt(file: Path) -> None:
    with KnowledgeFile(file) as learnt:
        if overview := learnt.knowledge.overview():
            print(f"\n{compromise_table(overview)}")
    print(f"\n{teacher_table(read_summary(file))}")


def _new_file(given: str | None) -> Path:
    if given:
        if (file := knowledge_path(given)).exists():
            raise Refusal(f"{file} exists already, and the tour needs a new file")
        return file
    files = (knowledge_path(None, "builtin").with_name(f"tour{number}.ddl") for number in itertools.count(1))
    return next(file for file in files if not file.exists())


def _plan(options: Namespace, file: Path, domain: int) -> Plan:
    arguments = {
        "sim": "builtin",
        "scenario": options.scenario,
        "knowledge": str(file),
        "domain": str(domain),
    }
    planned = plan("teach", {**arguments, "teleop": TELEOP_TOPIC})
    extra = {**LOCKSTEP, "simulator.seed": options.seed}
    own = {"watchdog": {"use_sim_time": False}}  # hearing every step on /clock would be all its work
    nodes = [
        dataclasses.replace(node, parameters={**node.parameters, **extra, **own.get(node.name, {})})
        for node in planned.nodes
        if node.name != "monitor"
    ]
    return dataclasses.replace(planned, nodes=nodes)


def teach(client: Client, classroom: Classroom, scenario: Scenario, options: Namespace) -> None:
    print("\n1. The scripted teachers demonstrate, on the teleop topic.")
    _demonstrations(classroom, scenario, options)
    for teacher in scenario.teachers:
        if not teacher.route:
            print(f"   {RemoteWriter(client).append(Enrolment(teacher=teacher.name)).text}, to critique only")

    print("\n2. The robot drives the fair compromise between the speeds that they showed.")
    before = trials(classroom, options.trials)

    print("\n3. They watch it drive, and send their critiques to ddl/critique.")
    critics = [Critic(teacher, scenario) for teacher in scenario.teachers]
    for _ in range(options.runs):
        result, sight = classroom.watch(evaluation=False)
        critiques = [
            critique
            for critic in critics
            for critique in critic.critiques(
                sight,
                result.id,
                result.number - options.trials,
                chance(options.seed, critic.teacher.name, result.number),
            )
        ]
        answers = [answer for answer in classroom.say(critiques, result.number) if answer.accepted]
        print(f"{_line(result)}; {len(answers):2} critiques", flush=True)
        if result.number == options.trials + 1:
            for answer in {answer.teacher: answer for answer in reversed(answers)}.values():
                print(f"           {answer.teacher} is told: {answer.text.rpartition(': ')[2]}")

    print("\n4. The robot drives by what it has learnt.")
    after = trials(classroom, options.trials)
    print(f"\n{'':6}  reached the goal  contacts a run  guard brakings a run  duration")
    print(f"before  {before}\nafter   {after}")


def _demonstrations(classroom: Classroom, scenario: Scenario, options: Namespace) -> None:
    for teacher in scenario.demonstrators:
        durations: list[float] = []
        for attempt in range(ATTEMPTS * options.demonstrations):
            if len(durations) < options.demonstrations:
                kept = classroom.demonstrate(teacher, chance(options.seed, teacher.name, attempt))
                outcome = f"{kept.duration:5.1f} s, {kept.pairs} pairs" if kept.id else "gave up; discarded"
                print(f"   {teacher.name:10} {outcome}", flush=True)
                durations += [kept.duration] * bool(kept.id)
        if not durations:
            raise Refusal(f"{teacher.name} cannot drive their route to the goal")


def trials(classroom: Classroom, count: int) -> str:
    """Evaluation runs, summed up as a row of the table. Duration is of the runs that reach the goal."""
    results, durations = [], []
    for _ in range(count):
        result, sight = classroom.watch(evaluation=True)
        print(_line(result), flush=True)
        results.append(result)
        durations += [result.duration] * sight.arrived
    contacts, brakings = mean(each.contacts for each in results), mean(each.interventions for each in results)
    duration = f"{mean(durations):.1f} s" if durations else "-"
    return f"{f'{len(durations)} of {count}':>16}  {contacts:14.1f}  {brakings:20.1f}  {duration:>8}"


def compromise_table(overview: Overview) -> str:
    """Each wish and the result, where there is least room and where there is most."""
    by_room = sorted(range(len(overview.rooms)), key=overview.rooms.__getitem__)
    count = max(round(EXTREMES * len(by_room)), 1)

    def row(label: str, speeds: Sequence[float | None]) -> str:
        groups = (
            [speed for at in places if (speed := speeds[at])]
            for places in (by_room[:count], by_room[-count:])
        )
        return f"{label:22}" + "".join(f"{f'{median(group):.2f}' if group else '-':>14}" for group in groups)

    wishes = [row(f"{name} wishes", speeds) for name, speeds in overview.wishes.items()]
    header = f"{'speed, m/s':22}{'tight places':>14}{'in the open':>14}"
    return "\n".join([header, *wishes, row("the robot drives", overview.speeds), overview.outlook])


def _line(result: Any) -> str:
    return (
        f"   run {result.number:2}: {result.ending:7} {result.duration:5.1f} s, "
        f"contacts {result.contacts}, guard brakings {result.interventions}"
    )


def _ddl() -> str:
    beside_python = Path(sys.executable).with_name("ddl")
    return os.path.relpath(beside_python) if beside_python.exists() else "ddl"


def _how_to_join(file: Path) -> str:
    return (
        "To join from a phone, add web:=lan to that `ddl teach` (or web:=local, for a browser here).\n"
        "Then, in another terminal, make yourself a link that can also start runs, and scan its QR code:\n\n"
        f"    {_ddl()} invite NAME --operator --knowledge {shlex.quote(str(file))}"
    )


def _invitation(file: Path, scenario: str) -> str:
    course = "" if scenario == "school_run" else f" scenario:={shlex.quote(scenario)}"
    return (
        "To carry on with this robot and drive it yourself:\n\n"
        f"    {_ddl()} teach sim:=builtin knowledge:={shlex.quote(str(file))}{course}\n\n"
        "That prints the commands to record a demonstration, start a run and critique it.\n"
        "docs/guides/first-session.md goes through them."
    )
