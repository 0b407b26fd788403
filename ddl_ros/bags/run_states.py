"""Whether a recorded `RunState` says that a run is under way, whichever version recorded it."""

from __future__ import annotations

import functools
from contextlib import suppress
from typing import Any

from rosbags.interfaces import Connection
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ddl_ros.paths import share_folder

RUN_STATE = "ddl_ros/msg/RunState"
FIRST_FIELD = 4  # bytes of CDR's header


def is_running(connection: Connection, data: bytes) -> bool:
    """Read by the bag's definition or else, as Humble's bags hold none, by the installed one."""
    for store in filter(None, (_store(connection.msgdef.data), _installed())):
        with suppress(SerdeError, AssertionError, AttributeError, KeyError):
            message: Any = store.deserialize_cdr(data, RUN_STATE)
            return bool(message.running)
    return bool(data[FIRST_FIELD])  # where the first release had it


@functools.cache
def _installed() -> Typestore | None:
    return _store((share_folder() / "msg/RunState.msg").read_text())


@functools.cache
def _store(definition: str) -> Typestore | None:
    store = get_typestore(Stores.ROS2_HUMBLE)
    try:
        store.register(get_types_from_msg(definition, RUN_STATE))
    except TypesysError:
        return None
    return store
