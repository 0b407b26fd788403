import contextlib
import os
import sys
from pathlib import Path

import hypothesis
import pytest

from ddl_ros.bringup.domain_isolation import isolation, spare_domain
from ddl_ros.errors import Refusal

HERE = Path(__file__).parent
LIVE = ("nodes", "ros", "bringup")  # the folders whose tests may start ROS
sys.path.insert(0, str(HERE))  # Ubuntu 22.04's pytest has no setting for this

# A busy machine is no reason to fail.
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("seeded")

# Without Qt's system libraries, pytest-qt would keep every test from running.
with contextlib.suppress(ImportError, Refusal):
    import pytestqt  # noqa: F401

    from ddl_ros.ui.panel.widgets.qt import QtCore

    os.environ.setdefault("PYTEST_QT_API", QtCore.__name__.partition(".")[0])
    pytest_plugins = ["pytestqt.plugin"]


def pytest_addoption(parser):
    parser.addoption("--part", metavar="K/N", help="run only the K-th of every N selected tests")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if part := config.getoption("part"):
        number, parts = map(int, part.split("/"))
        if not 1 <= number <= parts:
            raise pytest.UsageError(f"there is no part {number} of {parts}")
        items[:] = items[number - 1 :: parts]


def pytest_itemcollected(item):
    if "graph" in item.fixturenames or Path(item.fspath).relative_to(HERE).parts[0] in LIVE:
        item.add_marker("live")
    if {"patient", "bridge"} & set(item.fixturenames):  # a launched session, or Gazebo
        item.add_marker("slow")


@pytest.fixture(autouse=True)
def _ros_home(tmp_path_factory, monkeypatch):
    """No test touches the user's own default knowledge files."""
    monkeypatch.setenv("ROS_HOME", str(tmp_path_factory.mktemp("ros_home")))


@pytest.fixture
def patient(tmp_path):
    """A launch argument. A loaded machine can keep a process waiting for longer than a robot could allow."""
    file = tmp_path / "patient.yaml"
    file.write_text("/**:\n  ros__parameters:\n    timeouts: {scan: 10, link: 10, executor: 10, clock: 30}\n")
    return f"params_file:={file}"


@pytest.fixture
def graph(tmp_path_factory, monkeypatch):
    """A `LiveGraph`. Its processes are ended afterwards, and their output is shown if the test fails."""
    from live_graph import LiveGraph

    with spare_domain() as domain:
        for name, value in isolation(domain).items():
            monkeypatch.setenv(name, value)
        with LiveGraph(tmp_path_factory.mktemp("graph"), domain) as live:
            yield live
