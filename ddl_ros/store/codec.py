"""Entries and cached state as bytes: a JSON header, then the raw arrays. Nothing in them is executed.

The layout is a little-endian uint32, that many bytes of JSON, and the arrays' bytes. In the JSON, an object
is {"is": class name, "of": fields}, a mapping is {"of": items}, a tuple is {"tuple": items}, and an array is
{"array": dtype, "shape": shape, "at": offset}.
"""

from __future__ import annotations

import dataclasses
import importlib
import json
import math
from typing import Any, TypeVar

import numpy as np

from ddl_ros.errors import Refusal

T = TypeVar("T")

LARGE = 2**20  # bytes

_HOMES = {
    "perception.view": "Coverage",
    "data.entries": "Demonstration Run Critique Enrolment SetAside Amendment Erased",
    "data.floor_plan": "FloorPlan PlaceMark",
    "knowledge.replica": "Cursor Update",
    "knowledge.knowledge": "Receipt State",
    "policy.pairs": "Pairs Source",
    "policy.route_alignment": "Route Routes",
    "learning.history": "History",
    "learning.opinion": "Opinion",
    "learning.remarks": "Remarks",
    "learning.wishes.belief": "SpeedBelief",
    "learning.reputation.ledger": "Verdict",
    "learning.methods.default": "DefaultMethod",
    "learning.methods.paper": "PaperMethod",
}
_CLASSES = {name: f"ddl_ros.{module}" for module, names in _HOMES.items() for name in names.split()}
"""The only classes that can be decoded. They are imported when met, which keeps small clients quick."""


def encode(value: Any) -> bytes:
    arrays: list[bytes] = []
    size = 0

    def plain(item: Any) -> Any:
        nonlocal size
        if isinstance(item, np.ndarray):
            arrays.append(item.tobytes() + bytes(-item.nbytes % 8))
            size += len(arrays[-1])
            return {"array": item.dtype.str, "shape": item.shape, "at": size - len(arrays[-1])}
        if dataclasses.is_dataclass(item):
            fields = {field.name: plain(getattr(item, field.name)) for field in dataclasses.fields(item)}
            return {"is": type(item).__name__, "of": fields}
        if isinstance(item, dict):
            return {"of": {key: plain(inner) for key, inner in item.items()}}
        if isinstance(item, list | tuple):
            items = [plain(inner) for inner in item]
            return items if isinstance(item, list) else {"tuple": items}
        return item.item() if isinstance(item, np.generic) else item

    header = json.dumps(plain(value), separators=(",", ":")).encode()
    header += b" " * (-(len(header) + 4) % 8)
    return b"".join([len(header).to_bytes(4, "little"), header, *arrays])


def decode(data: bytes | bytearray | memoryview, kind: type[T]) -> T:
    """The value in `data`, which must be a `kind`. Its arrays can be written to.

    They are copies, except for the large ones in a `bytearray`, which would otherwise be held twice.
    """
    start = 4 + int.from_bytes(data[:4], "little")

    def rich(item: Any) -> Any:
        if isinstance(item, list):
            return [rich(inner) for inner in item]
        if not isinstance(item, dict):
            return item
        if "array" in item:
            flat = np.frombuffer(data, np.dtype(item["array"]), math.prod(item["shape"]), start + item["at"])
            is_kept = flat.flags.writeable and flat.nbytes > LARGE
            return flat.reshape(item["shape"]) if is_kept else flat.reshape(item["shape"]).copy()
        if "tuple" in item:
            return tuple(rich(item["tuple"]))
        fields = {key: rich(inner) for key, inner in item["of"].items()}
        if "is" not in item:
            return fields
        return getattr(importlib.import_module(_CLASSES[item["is"]]), item["is"])(**fields)

    try:
        value = rich(json.loads(bytes(data[4:start])))
    except Refusal:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise Refusal(f"these bytes are not a {kind.__name__}: {error!r}") from error
    if not isinstance(value, kind):
        raise Refusal(f"expected a {kind.__name__}, not a {type(value).__name__}")
    return value
