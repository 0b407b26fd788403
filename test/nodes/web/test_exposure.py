import subprocess

import own_network
import pytest

from ddl_ros.bringup.plan import plan
from ddl_ros.errors import Refusal
from ddl_ros.nodes.web.exposure import bind_address, is_own_host
from ddl_ros.runtime.processes.launch_roster import Attendance, Company
from ddl_ros.runtime.settings.node_settings import parse_parameters
from ddl_ros.runtime.settings.web_settings import WebSettings


def test_the_page_is_off_unless_asked_for_and_local_keeps_to_loopback():
    for arguments in ({}, {"web": "off"}, {"web": "off", "web_port": "9000"}):
        assert "web" not in [node.name for node in plan("teach", arguments).nodes]
    planned = plan("teach", {"web": "local", "web_port": "9000"})
    assert bind_address(parse_parameters(planned.nodes[-1].parameters).web) == "127.0.0.1"
    assert "http://127.0.0.1:9000, for this machine only" in planned.advice


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"web": "true"}, "choose from off, local, lan"),
        ({"web_port": "9000"}, "add web:=local"),
        ({"web": "local", "web_port": "http"}, "must be a number"),
        ({"web": "local", "web_port": "70000"}, "65535"),
        ({"web": "local", "web_key": "key.pem"}, "without a certificate"),
        ({"web": "local", "web_certificate": "missing.pem"}, "cannot be read"),
        ({"web": "local", "web_certificate": __file__}, "not a PEM certificate"),
        ({"web": "local", "nodes": "demo_recorder"}, "on the knowledge file's machine"),
    ],
)
def test_a_page_that_could_not_be_served_is_refused_before_anything_starts(arguments, words):
    with pytest.raises(Refusal, match=words):
        plan("teach", arguments)


def test_a_name_that_is_not_this_machines_is_not_answered_to():
    local, lan = WebSettings(), WebSettings(reach="lan", host="Robot.example")
    names = ("localhost", "127.0.0.1", "10.1.2.3", "robot.example", "elsewhere.example")
    assert [is_own_host(name, local) for name in names] == [True, True, False, False, False]
    assert [is_own_host(name, lan) for name in names] == [True, True, True, True, False]


def test_lan_names_the_wifi_and_says_what_it_exposes(request):
    if not own_network.is_inside():
        if not own_network.is_possible():
            pytest.skip("needs a network namespace")
        return own_network.run_inside(request)
    for command in (
        "link add eth0 type veth peer name wlan0",
        "address add 10.7.0.2/24 dev eth0",
        "address add 10.8.0.2/24 dev wlan0",
    ):
        subprocess.run(["ip", *command.split()], check=True)
    advice = plan("teach", {"web": "lan"}).advice
    assert "http://10.8.0.2:8087" in advice and "(10.8.0.2, 10.7.0.2)" in advice and "NOT encrypted" in advice


def test_a_run_outlives_the_web_node_and_no_other(tmp_path):
    web, watchdog = Attendance(tmp_path, "web"), Attendance(tmp_path, "watchdog")
    company = Company(tmp_path)
    web.leave()
    assert not company.loss()
    watchdog.leave()
    assert company.loss() == "watchdog has ended"
