"""Writes the parameter file and its reference page from the declared settings: `make parameters`."""

from __future__ import annotations

import itertools
import json
import textwrap
from collections.abc import Iterator
from typing import Any

from ddl_ros.bringup.plan import ARGUMENTS
from ddl_ros.paths import share_folder
from ddl_ros.runtime.settings.node_settings import NodeSettings, allowed_values
from ddl_ros.schema import Declaration, declarations

FILE_HEAD = """\
# Every parameter of ddl_ros, with its default. Copy this file, uncomment what you want to change, and pass it
# as params_file:=FILE. A value left commented out can follow the robot model, the method or the scenario.
# Written by `make parameters`.

/**:
  ros__parameters:
    use_sim_time: false
"""
PAGE_HEAD = """\
# Arguments and parameters

Written by `make parameters` from the declarations in the code.

## Launch arguments

`teach.launch.py`, `drive.launch.py`, `ddl teach` and `ddl drive` take the same arguments, as `name:=value`.
An argument overrides the parameter file.

| Argument | Meaning |
|---|---|
{arguments}

## Parameters

Pass a file as `params_file:=FILE`; [config/ddl_ros.yaml](../config/ddl_ros.yaml) lists every key. Keys
may be dotted or nested. Those under `/**` reach all nodes, which is what you want unless you mean two nodes
to differ. Sections match as in ROS: `*` stands for one part of a node's full name and `**` for any number, a
bare `policy_executor` is that node outside any namespace, and of two sections that match the later wins.
Sections for other namespaces are named at start-up.

```yaml
/**:
  ros__parameters:
    robot.radius: 0.25
```

A misspelt key or a value out of range is refused by name before any node starts. Parameters are read
once, at start-up.
"""

Row = tuple[str, Any, Any, Declaration]


def parameter_file() -> str:
    lines = [FILE_HEAD]
    for group, rows in _groups():
        lines.append(f"    ### {group}\n")
        for name, _, value, declaration in rows:
            allowed = allowed_values(declaration)
            meaning = f"{declaration.meaning} ({allowed})" if allowed else declaration.meaning
            lines += textwrap.wrap(meaning, 110, initial_indent="    ## ", subsequent_indent="    ## ")
            lines.append(f"    # {name}: {json.dumps(value)}\n")
    return "\n".join(lines)


def reference_page() -> str:
    arguments = "\n".join(f"| `{name}` | {meaning} |" for name, meaning in ARGUMENTS.items())
    lines = [PAGE_HEAD.format(arguments=arguments)]
    for group, rows in _groups():
        lines.append(f"### {group}\n\n| Parameter | Default | Values | Meaning |\n|---|---|---|---|")
        for name, _, value, declaration in rows:
            cells = (f"`{name}`", f"`{json.dumps(value)}`", allowed_values(declaration), declaration.meaning)
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


GENERATED = {"config/ddl_ros.yaml": parameter_file, "docs/parameters.md": reference_page}


def _groups() -> Iterator[tuple[str, Iterator[Row]]]:
    """Each top-level group's name and settings; those in no group come first."""
    rows = sorted(declarations(NodeSettings()), key=lambda row: "." in row[0])
    return itertools.groupby(rows, key=lambda row: row[0].partition(".")[0] if "." in row[0] else "general")


if __name__ == "__main__":
    for file, text in GENERATED.items():
        (share_folder() / file).write_text(text())
