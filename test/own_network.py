"""Runs a test in a network namespace of its own, where DDS can be set up as on a robot and reach nothing."""

import os
import shutil
import subprocess
import sys

from ddl_ros.runtime.delivery.writer_address import DISCOVERY

VARIABLE = "DDL_TEST_OWN_NETWORK"


def is_inside():
    return VARIABLE in os.environ


def is_possible():
    probe = ["unshare", "-rn", "ip", "link", "add", "type", "veth"]
    return bool(shutil.which("unshare")) and not subprocess.run(probe, capture_output=True).returncode


def run_inside(request):
    """Run the requesting test again, in there."""
    environment = {name: value for name, value in os.environ.items() if name not in DISCOVERY}
    test = [sys.executable, "-m", "pytest", "-qs", "--tb=short", f"{request.fspath}::{request.node.name}"]
    command = ["unshare", "-rn", "sh", "-c", 'ip link set lo up multicast on && exec "$@"', "sh", *test]
    assert subprocess.run(command, env=environment | {VARIABLE: "1"}).returncode == 0
