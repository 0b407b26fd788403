"""What a page may ask for, checked as it arrives. None of it says who is asking: the link does.

Times are seconds since 1970 by the server's clock, which a page learns from the news that it is sent.
"""

from __future__ import annotations

import dataclasses
import json
import re
from dataclasses import dataclass

from ddl_ros.errors import Refusal

MAX_MESSAGE = 16 * 1024  # bytes; the longest comment fits, however it is spelt
MAX_NUMBER = 1e11
ID = re.compile("[0-9a-f]{32}")
NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # JSON can spell these, and no ROS message can hold them


@dataclass(frozen=True, kw_only=True)
class PageRequest:
    id: str
    """Made by the page, so that sending it again is harmless."""
    made: float = 0.0
    """When the button was touched."""
    run: str = ""
    """The ID of the run that the page was showing."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if field.type == "float":
                is_sound = type(value) in (int, float) and abs(value) < MAX_NUMBER
            elif field.type == "str":
                is_sound = type(value) is str and not NOT_TEXT.search(value)
            else:
                is_sound = type(value) is bool
            if not is_sound:
                raise Refusal(f"'{field.name}' is not a usable {field.type}")


@dataclass(frozen=True, kw_only=True)
class Tap(PageRequest):
    """A critique. Unless it is `pinned` to `run`, it is about whatever the robot was doing when `made`."""

    score: float
    advice: str = ""
    comment: str = ""
    pinned: bool = False
    start: float = 0.0
    end: float = 0.0
    seen: float = 0.0
    elapsed: float = 0.0
    """How far `run` had got at the time `seen`, if the page ever saw it under way."""


@dataclass(frozen=True, kw_only=True)
class Retraction(PageRequest):
    critique: str
    restore: bool = False


@dataclass(frozen=True, kw_only=True)
class StopRequest(PageRequest):
    pass


@dataclass(frozen=True, kw_only=True)
class SendRequest(PageRequest):
    place: str = ""
    """Empty is wherever the demonstrations ended."""


@dataclass(frozen=True, kw_only=True)
class PlanRequest(PageRequest):
    pass


KINDS = {
    "critique": Tap,
    "retract": Retraction,
    "stop": StopRequest,
    "send": SendRequest,
    "plan": PlanRequest,
}


def opened(message: str | bytes) -> tuple[str, dict[str, object]]:
    """A message's ID and its other fields. Without an ID there is no way to answer it."""
    try:
        fields = json.loads(message)
    except (ValueError, RecursionError):
        fields = None
    if not (isinstance(fields, dict) and isinstance(fields.get("id"), str) and ID.fullmatch(fields["id"])):
        raise Refusal("a message is a JSON object with an ID")
    return fields.pop("id"), fields


def request_of(id: str, fields: dict[str, object]) -> PageRequest:
    if "teacher" in fields:
        raise Refusal("a link speaks for its own teacher only, and names none")
    try:
        given = {name: value for name, value in fields.items() if name != "kind"}
        return KINDS[fields["kind"]](id=id, **given)  # type: ignore[index]
    except (KeyError, TypeError):
        raise Refusal("that is not something that this page can ask for") from None
