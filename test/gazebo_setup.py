"""Finds Gazebo for tests and benchmarks: that of `make gazebo`, with the relay, or else the machine's."""

import os
import shlex
import sys
from pathlib import Path

from ddl_ros.runtime.processes.gazebo_command import bridge_command, require_gazebo

INSTALLED = Path(__file__).resolve().parents[1] / ".gazebo"


def gazebo_environment():
    """What activating that Gazebo would set. Its own Python must not come before ours."""
    if not (sim := INSTALLED / "sim").exists():
        return {}
    path = os.pathsep.join([os.environ["PATH"], str(sim / "bin")])
    return {"PATH": path, "OGRE2_RESOURCE_PATH": str(sim / "lib/OGRE-Next")}


def bridge_setting():
    """The value for `gazebo.bridge`, once that environment is set. Refuses if something is missing."""
    bindings = INSTALLED / "relay/lib/python{}.{}/site-packages".format(*sys.version_info)
    relay = shlex.join([sys.executable, str(Path(__file__).with_name("gazebo_relay.py")), str(bindings)])
    setting = relay if bindings.exists() else ""
    require_gazebo()
    bridge_command(setting)
    return setting
