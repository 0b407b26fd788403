"""Which runs had the same task: to get from one spot to another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.policy.network.places import SAME_PLACE, Place

LONGEST_STEP = 2.0  # m of progress in one tick; more is a change of stretch
SHORT_CUT = 2.0  # the ratio of two runs' lengths from which one cannot have gone the other's way


@dataclass(eq=False)
class Trip:
    """Spots are given by their progress. The ways round an obstacle are all ways of one trip."""

    origin: float | None
    """None for runs in which the robot never found where it was."""
    destination: float | None
    """None while no run has arrived."""
    runs: list[Run] = field(default_factory=list)


def trips_of(knowledge: Knowledge, runs: Sequence[Run]) -> list[Trip]:
    """A run that did not arrive goes with the nearest in time that did, from there and by that way."""
    if not knowledge.settings.perception.progress_weight:
        return [Trip(0.0, None, list(runs))]
    progress, numbers, trips = knowledge.pairs.progress, knowledge.history.numbers, list[Trip]()
    nowhere = Trip(None, None, [run for run in runs if not is_placed(run).any()])
    for run in sorted((run for run in runs if is_placed(run).any()), key=lambda run: run.ending != "goal"):
        origin = _spot(knowledge, int(run.pairs[is_placed(run)][0]))
        alike = [trip for trip in trips if _is_at(trip.origin, origin)]
        destination = _goal(knowledge, int(run.pairs[-1])) if run.ending == "goal" else None
        if destination is None:
            alike = [trip for trip in alike if _leads_to(knowledge, int(run.pairs[-1]), trip)]
            alike.sort(key=lambda trip: _runs_between(numbers, run, trip))
        else:
            alike = [
                trip
                for trip in alike
                if _is_at(trip.destination, destination)
                and _are_as_long(progress[run.pairs], progress[trip.runs[0].pairs])
            ]
        if not alike:
            trips += (alike := [Trip(origin, destination)])
        alike[0].runs.append(run)
    return trips + [nowhere] * bool(nowhere.runs)


def trip_in_words(knowledge: Knowledge, trip: Trip) -> str:
    if not knowledge.settings.perception.progress_weight:
        return ""
    if trip.origin is None:
        return "without finding where it was"
    origin = f"from {spot_in_words(knowledge, trip.origin)}"
    if trip.destination is None:
        return f"{origin}, without arriving"
    if not knowledge.places:
        return f"{origin} to its goal"
    return f"{origin} to {spot_in_words(knowledge, trip.destination)}"


def spot_in_words(knowledge: Knowledge, progress: float) -> str:
    if place := place_at(knowledge, progress):
        return place.name if place.is_named else f"place {place.name}"
    routes = knowledge.state.routes
    number = routes.route_at(progress)
    metres = progress - (routes.known[number].start if routes.known else 0)
    way = f"{'stretch' if knowledge.settings.follows_paths else 'route'} {number + 1}"
    return f"the start of {way}" if abs(metres) < SAME_PLACE else f"{metres:.0f} m along {way}"


def place_at(knowledge: Knowledge, progress: float) -> Place | None:
    gaps = {place: min(abs(end.spot.real - progress) for end in place.ends) for place in knowledge.places}
    return min((place for place, gap in gaps.items() if gap < SAME_PLACE), key=gaps.__getitem__, default=None)


def is_placed(run: Run) -> Array:
    """Whether the robot knew where it was at each tick. A search is a detour on an unmatched pair."""
    placed: Array = (run.distances != 0) | (True if run.detours is None else ~run.detours)
    return placed


def steps_of(progress: Array) -> Array:
    """The metres from each tick to the next."""
    steps = np.abs(np.diff(progress))
    return np.where(steps < LONGEST_STEP, steps, 0)


def _spot(knowledge: Knowledge, pair: int) -> float:
    progress = float(knowledge.pairs.progress[pair])
    place = place_at(knowledge, progress)
    return place.progress if place else progress


def _goal(knowledge: Knowledge, pair: int) -> float:
    """Without a network, a route has one goal, and its start stands for it."""
    routes = knowledge.state.routes
    if knowledge.settings.follows_paths or not routes.known:
        return _spot(knowledge, pair)
    return routes.known[routes.route_at(float(knowledge.pairs.progress[pair]))].start


def _is_at(spot: float | None, other: float) -> bool:
    return spot is not None and abs(spot - other) < SAME_PLACE


def _are_as_long(one: Array, other: Array) -> bool:
    shorter, longer = sorted(float(steps_of(progress).sum()) for progress in (one, other))
    return longer < SHORT_CUT * shorter + SAME_PLACE


def _leads_to(knowledge: Knowledge, pair: int, trip: Trip) -> bool:
    """Whether the trip's latest runs passed that pair's spot, or its demonstration ends where they did."""
    progress = knowledge.pairs.progress
    source = next(source for source in knowledge.history.demonstrations if pair < source.rows.stop)
    return (
        trip.destination is None
        or _is_at(trip.destination, _goal(knowledge, source.kept_rows.stop - 1))
        or any(
            np.abs(progress[run.pairs[is_placed(run)]] - progress[pair]).min() < SAME_PLACE
            for run in _arrivals(trip)[-5:]
        )
    )


def _runs_between(numbers: dict[str, int], run: Run, trip: Trip) -> float:
    return min((abs(numbers[run.id] - numbers[other.id]) for other in _arrivals(trip)), default=np.inf)


def _arrivals(trip: Trip) -> list[Run]:
    return [run for run in trip.runs if run.ending == "goal"]
