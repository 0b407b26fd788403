"""Settings declared once, with unit, range and meaning.

ROS parameters, the checks on users' files and the reference page all come from these declarations.
"""

from __future__ import annotations

import dataclasses
import difflib
import functools
import math
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import MISSING, dataclass
from typing import Any, TypeVar

from ddl_ros.errors import Refusal

D = TypeVar("D", bound="Declared")
_field_types: Callable[[type], dict[str, Any]] = functools.cache(typing.get_type_hints)


@dataclass(frozen=True)
class Declaration:
    """What a setting means and which values it takes. For a list, the limits hold for each item."""

    meaning: str = ""
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()


def setting(default: Any, meaning: str, **limits: Any) -> Any:
    """Declare a field of a `Declared` dataclass. `dataclasses.MISSING` as the default makes it required."""
    return dataclasses.field(default=default, metadata={"declaration": Declaration(meaning, **limits)})


@dataclass(frozen=True)
class Declared:
    """Base of frozen dataclasses whose fields are converted and checked once, when they are made."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            declaration = field.metadata.get("declaration", Declaration())
            kind = _field_types(type(self))[field.name]
            object.__setattr__(
                self, field.name, _convert(getattr(self, field.name), kind, declaration, field.name)
            )

    @classmethod
    def presets(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """Values that replace the defaults because of what was given, such as a robot model's size."""
        return {}


class SettingRefusal(Refusal):
    """A refusal that knows its key, so that enclosing groups can complete the key's name."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return f"'{self.key}' {self.problem}"


def parse(cls: type[D], given: Mapping[str, Any]) -> D:
    """Make `cls` from nested or dotted keys. Pass only what the user gave: the rest has defaults."""
    values = _nest(given.items())
    values = _nest([*cls.presets(values).items(), *values.items()])
    fields = {field.name: field for field in dataclasses.fields(cls)}
    for key in values:
        if key not in fields:
            raise SettingRefusal(key, f"is not a known key; {suggestion(key, fields)}")
    for name, field in fields.items():
        if name not in values and field.default is MISSING and field.default_factory is MISSING:
            raise SettingRefusal(name, "is missing")
    return cls(**values)


def declarations(settings: Declared) -> Iterator[tuple[str, Any, Any, Declaration]]:
    """Yield each setting's dotted name, type, value and declaration, nested groups included."""
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        if isinstance(value, Declared):
            for name, kind, inner, declaration in declarations(value):
                yield f"{field.name}.{name}", kind, inner, declaration
        else:
            yield field.name, _field_types(type(settings))[field.name], value, field.metadata["declaration"]


def flatten(settings: Declared) -> dict[str, Any]:
    """Every setting under its dotted name, as `parse` takes them."""
    return {name: value for name, _, value, _ in declarations(settings)}


def changed(settings: D, changes: Mapping[str, Any]) -> D:
    """A copy of `settings` with some nested or dotted keys changed."""
    return parse(type(settings), _nest([*flatten(settings).items(), *changes.items()]))


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of an error message: the known word that was probably meant, or else all of them."""
    known = list(known)
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}"


def _nest(items: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """Merge dotted and nested keys into one tree; later values win."""
    tree: dict[str, Any] = {}
    for key, value in items:
        head, dot, rest = str(key).partition(".")
        value = {rest: value} if dot else value
        if isinstance(value, Mapping):
            earlier = tree[head].items() if isinstance(tree.get(head), Mapping) else ()
            value = _nest([*earlier, *value.items()])
        tree[head] = value
    return tree


def _convert(value: Any, kind: Any, declaration: Declaration, key: str) -> Any:
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else _convert(value, inner[0], declaration, key)
    if origin is tuple:
        if not isinstance(value, list | tuple):
            raise SettingRefusal(key, f"must be a list, not {value!r}")
        if inner[-1] is not Ellipsis and len(value) != len(inner):
            raise SettingRefusal(key, f"must have {len(inner)} items, not {len(value)}")
        return tuple(_convert(item, inner[0], declaration, f"{key}[{i}]") for i, item in enumerate(value))
    if origin is None and issubclass(kind, Declared):
        return _group(value, kind, key)
    if kind in (int, float):
        return _number(value, kind, declaration, key)
    if not isinstance(value, origin or kind):
        wanted = {bool: "true or false", str: "text (put it in quotes)"}.get(kind, "a group of keys")
        raise SettingRefusal(key, f"must be {wanted}, not {value!r}")
    if declaration.choices and value not in declaration.choices:
        raise SettingRefusal(key, f"cannot be '{value}'; {suggestion(value, declaration.choices)}")
    return value


def _group(value: Any, kind: type[D], key: str) -> D:
    if isinstance(value, kind):
        return value
    if not isinstance(value, Mapping | None):  # YAML gives None for a heading with nothing under it
        raise SettingRefusal(key, f"must be a group of keys, not {value!r}")
    try:
        return parse(kind, value or {})
    except SettingRefusal as refusal:
        raise SettingRefusal(f"{key}.{refusal.key}", refusal.problem) from None


def _number(value: Any, kind: type, declaration: Declaration, key: str) -> Any:
    try:
        number = math.nan if isinstance(value, bool) else float(value)  # YAML 1.1 reads 1e-3 as text
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise SettingRefusal(key, f"must be a {'whole ' if kind is int else ''}number, not {value!r}")
    if not declaration.low <= number <= declaration.high:
        limits = f"{declaration.low:g} to {declaration.high:g} {declaration.unit}".strip()
        raise SettingRefusal(key, f"must be from {limits}, not {value}")
    return kind(number)
