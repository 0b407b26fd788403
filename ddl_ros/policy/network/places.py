"""The places at which demonstrations begin and end, under their teachers' names for them or a number."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ddl_ros.errors import Refusal
from ddl_ros.policy.network.taught_path import NO_LEG
from ddl_ros.policy.pairs import Pairs, Source
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.schema import suggestion

SAME_PLACE = 0.8  # m between two ends that are one place,
SAME_NAME = 2.5  # and if they were given one name
NEARBY = 2.0  # m within which a place names a spot on a stretch


class End(NamedTuple):
    """A demonstration's first or last spot."""

    source: int
    is_last: bool
    pair: int
    spot: complex
    """Its progress, and how far it is to the left of its stretch."""
    name: str


@dataclass(eq=False)
class Place:
    name: str
    """Its number, until someone names it."""
    is_named: bool
    ends: list[End] = field(default_factory=list)
    """Of the demonstrations in use."""

    @property
    def arrivals(self) -> list[int]:
        """The positions of the demonstrations that ended here."""
        return [end.source for end in self.ends if end.is_last]

    @property
    def progress(self) -> float:
        return self.ends[0].spot.real


def places_of(sources: Sequence[Source], pairs: Pairs) -> list[Place]:
    """In order of their first appearance. What is set aside keeps its place's number for it."""
    places: list[Place] = []
    for end in (end for number in range(len(sources)) for end in _ends(number, sources[number], pairs)):
        place = min(places, key=lambda place: _misfit(place, end), default=None)
        if not place or _misfit(place, end) > 1:
            places.append(place := Place("", False))
        place.ends.append(end)
        is_free = not any(other.name == end.name for other in places)
        if end.name and not place.is_named and is_free and not sources[end.source].aside:
            place.name, place.is_named = end.name, True
    numbers = (
        str(number) for number in itertools.count(1) if all(place.name != str(number) for place in places)
    )
    for place, number in zip(places, list(itertools.islice(numbers, len(places))), strict=True):
        place.name = place.name or number
        place.ends = [end for end in place.ends if not sources[end.source].aside]
    return [place for place in places if place.ends]


def place_called(name: str, places: Sequence[Place]) -> Place:
    """`name` is spelled as by `place_name`."""
    by_name = {place.name: place for place in places}
    if name not in by_name:
        raise Refusal(
            f"there is no place {name!r}; "
            + (suggestion(name, by_name) if by_name else "none has been taught")
        )
    return by_name[name]


def destinations_among(places: Sequence[Place], sources: Sequence[Source], pairs: Pairs) -> list[Place]:
    """Where demonstrations ended, but for unnamed places at which a few stopped short of the many."""

    def is_short(place: Place) -> bool:
        passing = sum(
            bool((np.abs(pairs.progress[sources[source].kept_rows] - place.progress) < SAME_PLACE / 2).any())
            for other in places
            if other is not place
            for source in other.arrivals
            if not any(end.source == source for end in place.ends)
        )
        return not place.is_named and passing > len(place.arrivals)

    return [place for place in places if place.arrivals and not is_short(place)]


def _ends(number: int, source: Source, pairs: Pairs) -> Iterator[End]:
    """A correction begins and ends at no place, and an interrupted recording ends at none."""
    rows = source.kept_rows
    ids = rows.start + np.flatnonzero(pairs.legs[rows] != NO_LEG)
    for is_last, name in enumerate(
        (source.from_place, source.to_place) if pairs.keys[rows].any() and len(ids) else ()
    ):
        if name or (source.ends_at_goal if is_last else not source.corrects):
            pair = int(ids[-is_last])
            aside = Pose2D(*pairs.anchors[pair].tolist()).inward(complex(pairs.waypoints[pair])).imag
            yield End(number, bool(is_last), pair, complex(pairs.progress[pair], aside), name)


def _misfit(place: Place, end: End) -> float:
    """Above 1 if the end is not at that place."""
    if end.name and place.is_named and end.name != place.name:
        return np.inf
    return abs(end.spot - place.ends[0].spot) / (
        SAME_NAME if end.name and end.name == place.name else SAME_PLACE
    )
