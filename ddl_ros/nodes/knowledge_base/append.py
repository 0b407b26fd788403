"""Takes an entry that came over the network into the knowledge file. No ROS."""

from __future__ import annotations

import dataclasses

from ddl_ros.data.entries import Critique, Entry
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Receipt
from ddl_ros.learning.history import History
from ddl_ros.perception.view import Coverage
from ddl_ros.store.codec import decode
from ddl_ros.store.erasures import after_erasures
from ddl_ros.store.identity import erasures_in
from ddl_ros.store.knowledge_file import KnowledgeFile

TYPES = {"str": str, "bool": bool, "Coverage": Coverage}
LONGEST_TEXT = 5000


def take_in(file: KnowledgeFile, data: bytes, target_file: str = "") -> Receipt:
    """Record an encoded entry. A critique may name a recorded run by its number in place of its ID."""
    entry = decode(data, Entry)
    _require_plain(entry)
    if target_file:
        entry = after_erasures(entry, file.erasures[erasures_in(target_file) :])
    if isinstance(entry, Critique):
        history = file.knowledge.history
        if entry.id in file.knowledge.state.receipts:
            _require_same(entry, history)
        elif entry.run.isdecimal() and len(entry.run) <= 10:
            if not 1 <= int(entry.run) <= len(history.runs):
                raise Refusal(f"there is no run {entry.run}; {len(history.runs)} are recorded")
            entry = dataclasses.replace(entry, run=history.runs[int(entry.run) - 1].id)
    return file.append(entry)


def _require_plain(entry: Entry) -> None:
    """What is recorded stays for good, and goes out again in messages whose fields have one type."""
    for field in dataclasses.fields(entry):
        value, kind = getattr(entry, field.name), str(field.type)
        if not isinstance(value, TYPES.get(kind, object)):
            raise Refusal(f"'{field.name}' must be a {kind}, not a {type(value).__name__}")
        if isinstance(value, str) and len(value) > LONGEST_TEXT:
            raise Refusal(f"'{field.name}' has at most {LONGEST_TEXT} characters, not {len(value)}")


def _require_same(critique: Critique, history: History) -> None:
    """People choose critiques' IDs, so a known one need not be a repeated delivery."""
    said = ("teacher", "score", "start", "end", "advice", "comment")
    first = next((other for other in history.critiques if other.id == critique.id), None)
    if first is None or any(getattr(first, field) != getattr(critique, field) for field in said):
        raise Refusal(f"the ID '{critique.id}' is already that of something else; use another, or none")
