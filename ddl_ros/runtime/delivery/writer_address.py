"""A note beside the knowledge file that tells commands where its knowledge_base can be reached. No ROS."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

DISCOVERY = ("ROS_DOMAIN_ID", "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY")


@dataclass(frozen=True)
class Address:
    namespace: str
    discovery: dict[str, str]
    """The node's environment variables that decide whom it hears."""
    epoch: str
    """Names this life of the node."""
    entries: int
    """How many the file held as it began."""

    def adopt(self) -> None:
        """Make the ROS contexts that this process goes on to create hear that node."""
        for name in DISCOVERY:
            os.environ.pop(name, None)
            if name in self.discovery:
                os.environ[name] = self.discovery[name]


def address_file(knowledge: Path) -> Path:
    return knowledge.with_name(f".{knowledge.name}.node")


def leave_address(knowledge: Path, namespace: str, epoch: str, entries: int) -> None:
    discovery = {name: os.environ[name] for name in DISCOVERY if name in os.environ}
    address = Address(namespace, discovery, epoch, entries)
    address_file(knowledge).write_text(json.dumps(asdict(address)))


def read_address(knowledge: Path) -> Address | None:
    try:
        return Address(**json.loads(address_file(knowledge).read_text()))
    except (OSError, ValueError, TypeError):
        return None
