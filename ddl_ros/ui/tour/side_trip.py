"""The tour's last part: a second place is taught, and the robot is sent round all of them."""

from __future__ import annotations

import math
import shlex

from ddl_ros.errors import Refusal
from ddl_ros.msg import RunState
from ddl_ros.sim.scenario import Scenario, SideTrip
from ddl_ros.sim.studies.session import chance
from ddl_ros.ui.tour.scripted_teachers import ATTEMPTS, Classroom


def show_side_trip(classroom: Classroom, scenario: Scenario, trip: SideTrip, seed: int) -> None:
    teacher = scenario.teacher(trip.teacher)
    print(
        f"\n5. {teacher.name} shows it a second place, in one drive from the {trip.start} to the {trip.end}."
    )
    attempts = (
        classroom.demonstrate(teacher, chance(seed, trip.end, attempt), side_trip=True)
        for attempt in range(ATTEMPTS)
    )
    if not (kept := next((kept for kept in attempts if kept.id), None)):
        raise Refusal(f"{teacher.name} cannot drive their route to the {trip.end}")
    print(f"   {teacher.name:10} {kept.duration:5.1f} s, {kept.pairs} pairs")

    places = [trip.end, trip.goal, trip.start]
    print(
        f"\n6. An errand{', with a box in the way' * bool(scenario.boxes)}: ddl run --to {shlex.join(places)}"
    )
    print(f"   Nobody has driven from the {trip.end} to the {trip.goal}, or home from there.")
    told: set[tuple[str, str]] = set()

    def tell(state: RunState) -> None:
        if (news := state.reason or state.activity) and state.id and (state.id, news) not in told:
            told.add((state.id, news))
            print(f"   run {state.number:2}: {state.elapsed:5.1f} s, {news}", flush=True)

    result, truth = classroom.send(places, tell)
    gap = math.dist(truth.pose[:2], scenario.start[:2])
    outcome = f"is home, {gap:.2f} m from the start" if result.reached_goal else "did not get home"
    print(f"   The robot {outcome}. Contacts, as the simulator counts them: {truth.contacts}.")
