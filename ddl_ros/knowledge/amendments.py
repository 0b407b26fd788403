"""Naming places, trimming demonstrations and marking them one-way. The scans stay as they were recorded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ddl_ros.data.entries import FORGOTTEN, Amendment, Demonstration
from ddl_ros.errors import Refusal
from ddl_ros.learning.history import History
from ddl_ros.policy.network.places import Place
from ddl_ros.policy.pairs import Pairs, Source

END_FIELDS = ("from_place", "to_place")


def validate_amendment(entry: Amendment, history: History, pairs: Pairs, places: Sequence[Place]) -> None:
    if (position := _position(entry, history)) is None:
        raise Refusal(f"there is no demonstration with the ID {entry.demonstration[:64]!r}")
    source = history.demonstrations[position]
    if entry.kept and (
        entry.kept[1] > source.count or not pairs.speeds[replace(source, kept=entry.kept).kept_rows].any()
    ):
        raise Refusal(f"that would leave no driving of demonstration {position + 1}")
    for is_last, end in enumerate(END_FIELDS):
        name, here = getattr(entry, end), _place_at(position, is_last, places)
        if any(place.name == name and place is not here for place in places):
            raise Refusal(f"another place is already called {name!r}")


def amended_sources(entry: Amendment, history: History, places: Sequence[Place]) -> dict[int, Source]:
    """Those that change, by position. None does if the demonstration has been forgotten."""
    if (position := _position(entry, history)) is None:
        return {}
    sources, source = history.demonstrations, history.demonstrations[position]
    if entry.one_way is not None:
        source = replace(source, one_way=entry.one_way)
    if entry.kept:
        source = replace(source, kept=None if entry.kept == (0, source.count) else entry.kept)
    changed = {position: source}
    for is_last, end in enumerate(END_FIELDS):
        if name := getattr(entry, end):
            place = _place_at(position, is_last, places)
            for at, last in (
                [(end.source, end.is_last) for end in place.ends] if place else [(position, is_last)]
            ):
                changed[at] = replace(changed.get(at, sources[at]), **{END_FIELDS[last]: name})
    return changed


def as_amended(demo: Demonstration, history: History) -> Demonstration:
    """A demonstration with all that has been said of it since, to be taken to another file."""
    source = history.demonstrations[history.numbers[demo.id] - 1]
    return replace(demo, **{name: getattr(source, name) for name in (*END_FIELDS, "one_way", "kept")})


def amendment_in_words(entry: Amendment, history: History) -> str:
    number = history.numbers.get(entry.demonstration, 0)
    words = [
        entry.from_place
        and f"the place where demonstration {number} begins is now called {entry.from_place}",
        entry.to_place and f"the place where demonstration {number} ends is now called {entry.to_place}",
        entry.one_way is not None
        and f"demonstration {number} is now {'one-way' if entry.one_way else 'two-way'}",
        entry.kept and f"demonstration {number} now has {entry.kept[1] - entry.kept[0]} pairs in use",
    ]
    return "; ".join(each for each in words if isinstance(each, str) and each) or "nothing has changed"


def remarks_on_names(position: int, source: Source, places: Sequence[Place]) -> Iterator[str]:
    """What a teacher should know about the places at the ends of their new demonstration."""
    for is_last, end in enumerate(END_FIELDS):
        name, place = getattr(source, end), _place_at(position, is_last, places)
        if name and place and place.name != name:
            yield f"{name} is another place, so this one is called {place.name}; `ddl places` renames it"


def _position(entry: Amendment, history: History) -> int | None:
    position = history.numbers.get(entry.demonstration, 0) - 1
    sources = history.demonstrations[position : position + 1]
    return (
        position
        if sources and sources[0].id == entry.demonstration and sources[0].teacher != FORGOTTEN
        else None
    )


def _place_at(position: int, is_last: int, places: Sequence[Place]) -> Place | None:
    return next(
        (place for place in places if any(end[:2] == (position, is_last) for end in place.ends)), None
    )
