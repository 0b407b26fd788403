"""The executor, telling what it would keep to itself: its copy of the knowledge, and when that changes."""

import hashlib
import time
from pathlib import Path

from std_srvs.srv import Trigger

from ddl_ros.nodes.policy_executor.node import PolicyExecutor
from ddl_ros.policy.policy import Policy
from ddl_ros.ros.spin import run_node

SCRIPT = f"import runpy; runpy.run_path({str(Path(__file__))!r}, run_name='__main__')"


def digest(policy):
    columns = (policy.ids, policy.pairs.ranges, policy.pairs.commands, policy.adjustments)
    return hashlib.sha256(b"".join(column.tobytes() for column in columns)).hexdigest()


def changes(process):
    """The monotonic times at which confidences changed in that executor."""
    return [float(line.split()[1]) for line in process.output.splitlines() if line.startswith("changed ")]


class WatchedExecutor(PolicyExecutor):
    def __init__(self):
        super().__init__()
        self.create_service(Trigger, "test/digest", self._on_digest)

    def _on_digest(self, _, response):
        return Trigger.Response(message=digest(self._policy_sync.policy) if self._policy_sync.policy else "")


if __name__ == "__main__":
    adjust = Policy.adjust

    def adjust_and_tell(policy, ids, adjustments):
        adjust(policy, ids, adjustments)
        if len(ids):
            print("changed", time.monotonic(), flush=True)

    Policy.adjust = adjust_and_tell
    run_node(WatchedExecutor)
