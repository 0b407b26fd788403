"""The names of the parameters that a node's command line mentions. No ROS."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from ddl_ros.runtime.settings.parameter_file import PARAMETERS


def mentioned_parameters(words: Sequence[str]) -> list[str]:
    """For whichever node, after -p or in a file. The words are ones that ROS has already accepted."""
    names = []
    for option, value in itertools.pairwise(words):
        if option in ("-p", "--param"):
            names.append(value.partition(":=")[0].rpartition(":")[2].replace("/", "."))
        elif option == "--params-file":
            # Not constructed, since ROS takes repeated keys, and the Python tags that launch_ros writes.
            for document in yaml.compose_all(Path(value).read_bytes(), yaml.BaseLoader):
                names += [leaf.partition(f".{PARAMETERS}.")[2] for leaf in _leaves(document, "")]
    return list(filter(None, dict.fromkeys(names)))


def _leaves(node: yaml.Node, name: str) -> Iterator[str]:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _leaves(value, f"{name}.{key.value}")
    else:
        yield name
