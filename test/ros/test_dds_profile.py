import os
import sys
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import pytest
from discovery_server import FAST_DDS, PROFILE, WAYS, DiscoveryServer

from ddl_ros.ros.dds_profile import choose_transport

LOOK_AROUND = """
from ddl_ros.ros.blocking_client import Client

with Client(patience=30) as client:
    node = client.node
    client.wait_for(lambda: node.count_subscribers("cmd_vel") and node.count_publishers("bumper"), "the base")
"""


@pytest.fixture(autouse=True)
def _own_environment():
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture
def users_profile(tmp_path):
    for name in [name for name in os.environ if name.startswith(("FAST", "RMW_", "ROS_AUTO", "ROS_LOCAL"))]:
        del os.environ[name]
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(tmp_path / "robot.xml")
    return tmp_path / "robot.xml"


def loaded():
    return ElementTree.parse(os.environ[f"{FAST_DDS}_DEFAULT_PROFILES_FILE"])


def properties():
    return {
        each.findtext("{*}name"): each.findtext("{*}value") for each in loaded().iterfind(".//{*}property")
    }


def test_a_plain_client_of_a_discovery_server_sees_the_base_and_its_bumper(graph, tmp_path):
    server = DiscoveryServer(graph, tmp_path)
    clients = [graph.spawn([sys.executable, "-c", LOOK_AROUND], **server.terminal(way)) for way in WAYS]
    said = {way: graph.finish(client).output for way, client in zip(WAYS, clients, strict=True)}
    assert [client.returncode for client in clients] == [0] * len(WAYS), said
    assert "XMLPARSER" not in str(said)


@pytest.mark.parametrize("text", ["", "<dds/>", "<dds><profiles/></dds>", PROFILE.format("")])
def test_the_settings_for_wifi_apply_beside_an_empty_profile(users_profile, text):
    users_profile.write_text(text)
    transport = choose_transport()
    assert properties() == {"fastdds.max_message_size": "1400"}
    assert loaded().findtext(".//{*}data_writer//{*}nanosec") == "100000000"
    assert not transport.error
    assert users_profile.read_text() == text


def test_what_a_profile_sets_itself_is_kept_also_in_a_child_process(users_profile):
    size = "<property><name>fastdds.max_message_size</name><value>9000</value></property>"
    users_profile.write_text(
        PROFILE.format(f"<propertiesPolicy><properties>{size}</properties></propertiesPolicy>")
    )
    choose_transport()
    first = dict(os.environ)
    choose_transport()
    assert dict(os.environ) == first
    assert properties() == {"fastdds.max_message_size": "9000"}
    assert loaded().findtext(".//{*}data_writer//{*}nanosec") == "100000000"


def test_a_profile_that_is_broken_or_cannot_be_copied_is_left_to_fast_dds_and_named(users_profile):
    users_profile.write_text("<profiles>")
    error, words = choose_transport()
    assert error
    assert f"do not apply, as {users_profile} cannot be read (no element found: line 1" in words
    users_profile.write_text(PROFILE.format(""))
    os.environ["ROS_HOME"] = str(users_profile)
    assert "cannot be copied" in choose_transport().words
    assert Path(os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]) == users_profile


def test_a_profile_that_is_not_there_is_named(users_profile):
    error, words = choose_transport()
    assert error
    assert f"{users_profile}, which is not there" in words
    assert properties() == {"fastdds.max_message_size": "1400"}
