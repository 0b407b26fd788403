"""A parameter file's sections, and which of them ROS gives to a node. No ROS."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ddl_ros.errors import Refusal
from ddl_ros.yaml_file import read_yaml

PARAMETERS = "ros__parameters"
WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}
PART = re.compile(r"[A-Za-z_]\w*|\*\*?", re.ASCII)


@dataclass(frozen=True)
class Section:
    heading: str
    """The keys above ros__parameters, joined by slashes."""
    parameters: dict[str, Any]
    """By dotted name."""

    @property
    def parts(self) -> list[str]:
        return self.heading.removeprefix("/").split("/")

    def reaches(self, node: str, namespace: str) -> bool:
        """A heading is a node's full name, in which * stands for one part and ** for any number."""
        pattern = "".join(WILDCARDS.get(part, f"/{part}") for part in self.parts)
        return bool(re.fullmatch(pattern, f"/{namespace.strip('/')}/{node}".replace("//", "/")))


def read_sections(path: Path) -> list[Section]:
    """In the file's order. A heading that comes again joins its first appearance, as it does in ROS."""
    sections: dict[str, Section] = {}
    for section in _sections(read_yaml(path), "", path):
        if not all(map(PART.fullmatch, section.parts)):
            raise Refusal(
                f"{path}: '{section.heading}' is not a node's name; "
                "its parts are names, * or **, with one slash between, as in /robot1/**"
            )
        sections.setdefault(section.heading, section).parameters.update(section.parameters)
    return list(sections.values())


def parameters_for(sections: Sequence[Section], node: str, namespace: str) -> dict[str, Any]:
    """Of two sections that reach the node the later prevails, even if the earlier is the more specific."""
    reaching = (section for section in sections if section.reaches(node, namespace))
    return {name: value for section in reaching for name, value in section.parameters.items()}


def dotted(tree: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """The leaves of nested mappings, each under its keys joined by dots."""
    leaves: dict[str, Any] = {}
    for key, value in tree.items():
        name = f"{prefix}{key}"
        leaves.update(dotted(value, f"{name}.") if isinstance(value, Mapping) else {name: value})
    return leaves


def _sections(tree: Mapping[Any, Any], heading: str, path: Path) -> Iterator[Section]:
    for key, value in tree.items():
        inner = f"{heading.removesuffix('/')}/{key}" if heading else str(key)
        if key == PARAMETERS and heading and isinstance(value, Mapping | None):
            yield Section(heading, dotted(value or {}))
        elif key != PARAMETERS and isinstance(value, Mapping):
            yield from _sections(value, inner, path)
        else:
            raise Refusal(f"{path}: '{key}' must be under a node's name or /**, and then {PARAMETERS}")
