"""The tests' live graph and hallway robot, for benchmarks. The nodes' output is shown on a failure."""

import contextlib
import io
import os
import socket
import sys
import tempfile
from pathlib import Path
from unittest import mock

from ddl_ros.bringup.domain_isolation import isolation, spare_domain

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))


@contextlib.contextmanager
def quiet_graph():
    from live_graph import LiveGraph

    with tempfile.TemporaryDirectory() as folder, spare_domain() as domain:
        os.environ.update(isolation(domain), ROS_HOME=folder)
        if [name for _, name in socket.if_nameindex()] == ["lo"]:
            # There is no network to keep off, so DDS can be set up as it is on a robot.
            os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET", ROS_LOCALHOST_ONLY="0")
        # This process stands for the robot's drivers, which have no DDS profile of ours.
        stock_transport = mock.patch("ddl_ros.ros.blocking_client.choose_transport")
        os.environ["FASTDDS_BUILTIN_TRANSPORTS"] = "UDPv4"
        output = io.StringIO()
        try:
            with (
                stock_transport,
                contextlib.redirect_stdout(output),
                LiveGraph(Path(folder), domain) as graph,
            ):
                yield graph
        except Exception:
            print(output.getvalue(), file=sys.stderr)
            raise
