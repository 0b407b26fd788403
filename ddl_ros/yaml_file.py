"""Reads the YAML files that users write: settings, scenarios, courses and maps."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from ddl_ros.errors import Refusal

MAX_BYTES = 256_000
MAX_VALUES = 100_000


def read_yaml(path: str | Path) -> dict[str, Any]:
    """The keys and values of a file. Whatever is wrong with it is a `Refusal` that says where."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise Refusal(f"{path} is larger than {MAX_BYTES // 1000} kB, the limit for a YAML file")
        documents = [found for found in yaml.load_all(content, _Loader) if found is not None]
    except OSError as error:
        raise Refusal(f"cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        raise Refusal(f"{path}, {_describe(error)}") from None
    except yaml.YAMLError as error:
        raise Refusal(f"{path} is not UTF-8 text: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise Refusal(f"{path} is nested too deeply") from None
    if len(documents) > 1:
        raise Refusal(f"{path} holds {len(documents)} documents, parted by '---'; it must hold one")
    if documents and not isinstance(documents[0], dict):
        raise Refusal(f"{path}, line 1: expected lines of the form 'key: value'")
    return documents[0] if documents else {}


def _describe(error: yaml.MarkedYAMLError) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if "'\\t'" in str(error.problem):
        return f"line {line}: YAML allows no tab here; use spaces"
    before, pasted, _ = str(error.problem_mark and error.problem_mark.buffer).partition(":\xa0")
    if pasted:
        return f"line {len(before.splitlines())}: a no-break space follows the colon; use an ordinary space"
    began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    return f"line {line}: {error.problem}{began}"


class _Loader(yaml.SafeLoader):
    """Refuses what the safe loader lets pass: repeated keys, and aliases that multiply without bound."""

    def construct_document(self, node: yaml.Node) -> Any:
        nodes = [node]
        for inner in nodes:
            if isinstance(inner, yaml.MappingNode):
                _require_distinct([key for key, _ in inner.value])
                nodes += [part for entry in inner.value for part in entry]
            elif isinstance(inner, yaml.SequenceNode):
                nodes += inner.value
            if len(nodes) > MAX_VALUES:
                raise _problem(f"the file holds more than {MAX_VALUES} values", inner)
        return super().construct_document(node)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, KeyError, AttributeError):  # such as the date 2024-13-01
            raise _problem(f"cannot read the value {str(node.value)[:40]!r}", node) from None


def _require_distinct(keys: list[yaml.Node]) -> None:
    lines: dict[str, int] = {}
    for key in keys:
        if isinstance(key, yaml.ScalarNode):
            if key.value in lines:
                raise _problem(f"'{key.value}' was already given on line {lines[key.value]}", key)
            lines[key.value] = key.start_mark.line + 1


def _problem(problem: str, node: yaml.Node) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
