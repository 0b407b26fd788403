"""A knowledge file keeps the settings that it was taught with, unless others are given. No ROS."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ddl_ros.runtime.settings.node_settings import NodeSettings, parse_parameters
from ddl_ros.schema import flatten
from ddl_ros.store.database import connect, explained, read_note


def taught_with(file: Path) -> dict[str, Any]:
    """The parameters that a file hands down. The guard and a run's limits are always the session's own."""
    with contextlib.closing(connect(file, create=False)) as database, explained(file):
        stored = read_note(database, "settings") or flatten(NodeSettings().core)
    return {key: value for key, value in unusual(stored).items() if not key.startswith(("guard.", "run."))}


def overridden(inherited: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A robot model that is asked for by name inherits nothing from another robot."""
    another = given.get("robot.model") not in (None, inherited.get("robot.model"))
    kept = {key: value for key, value in inherited.items() if not (another and key.startswith("robot."))}
    return {**kept, **given}


def unusual(values: Mapping[str, Any]) -> dict[str, Any]:
    """The robot's model, and those settings that are known today and differ from its defaults."""
    model = {"robot.model": values["robot.model"]}
    defaults = flatten(parse_parameters(model))
    checked = flatten(parse_parameters({key: value for key, value in values.items() if key in defaults}))
    return model | {key: value for key, value in checked.items() if value != defaults[key]}
