"""Three teachers with phones, in a real browser and by touch, against the real nodes."""

import dataclasses
import re
import threading
import time

import numpy as np
import pytest
from corridor import corridor
from page_socket import free_port

from ddl_ros.data.entries import Critique, Enrolment
from ddl_ros.msg import RunState
from ddl_ros.ros.blocking_client import Client
from ddl_ros.runtime.invitations import Invitations
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import settings_of, show
from ddl_ros.store.knowledge_file import KnowledgeFile

ANA, BEN, CY = "<b>anabel</b>", "benedict", "cyrus"
COMMENT = '<img src=x onerror="document.title=1"> too close'
SLIDING = (0.3, 0.3), (0.6, 0.7)
OUTAGE = 10  # s
TARGETS = """
return [...document.querySelectorAll("#pad button, #stop")].map((button) => {
  const box = button.getBoundingClientRect();
  const isInSight = box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth;
  return isInSight && Math.min(box.width, box.height);
});
"""


@pytest.fixture
def phone_user():
    pytest.importorskip("selenium")
    import phone_user

    if not phone_user.has_browser():
        pytest.skip("needs chromium and chromedriver")
    return phone_user


@pytest.fixture
def open_phone(phone_user, graph):
    users = []

    def opened(link, **options):
        users.append(phone_user.PhoneUser(browser, graph.wait_for, link, **options))
        return users[-1]

    with phone_user.open_browser() as browser:
        yield opened
        for user in users:
            user.wifi.close()
        assert [line["message"] for line in browser.get_log("browser") if line["source"] != "network"] == []


@pytest.fixture
def heartbeats(graph):
    """Each RunState with the time of its arrival, heard on a thread since the browser's calls block."""
    heard, is_over = [], threading.Event()
    with Client(domain=graph.domain) as client:
        client.node.create_subscription(
            RunState, "ddl/run", lambda state: heard.append((time.time(), state)), 100
        )
        thread = threading.Thread(target=client.wait_for, args=(is_over.is_set, "the test to end", 3600))
        thread.start()
        yield heard
        is_over.set()
        thread.join()


def taught(path, course):
    scenario = load_scenario(str(course))
    with KnowledgeFile(path, settings_of(scenario), write=True) as file:
        slow = show(scenario, 0)[-1].demonstration
        file.append(dataclasses.replace(slow, from_place="dock", to_place="<i>kitchen"))
        for name in (ANA, BEN):
            file.append(Enrolment(teacher=name))
    return path


@pytest.mark.slow
def test_three_teachers_critique_from_their_phones(
    graph, phone_user, open_phone, heartbeats, tmp_path, patient
):
    course, port = corridor(tmp_path), free_port()
    file = taught(tmp_path / "k.ddl", course)
    options = ("sim:=builtin", f"scenario:={course}", "web:=local", f"web_port:={port}", patient)
    teach = graph.ddl("teach", *options, "--knowledge", file, "--domain", graph.domain)
    graph.wait_for_output(teach, "[web] The page is at")
    invitations = Invitations(file)
    invited = graph.ddl("invite", CY, "--operator", "--knowledge", file)
    links = [invitations.address + invitations.invite(name) for name in (ANA, BEN)]
    ana, ben = open_phone(links[0], clock_error=3600), open_phone(links[1], clock_error=-77)
    links.append(re.search(r"http://\S+", graph.finish(invited).output)[0])
    cy = open_phone(links[2])
    ana.reads(f"You are {ANA}")
    ben.reads("Waiting for the first run")
    assert "Send robot" not in ben.words()
    graph.wait_for_output(teach, "Ready to drive")

    def tap(user, selector, *spots):
        """Gives the times between which the finger was down."""
        before = time.time()
        user.touch(selector, *spots)
        return before, time.time()

    # A run. Ben's phone is cut off from its beginning until after its end.
    cy.touch("#tab-send")
    cy.choose("#places", "<i>kitchen")
    cy.touch("#go")
    for user in (ana, ben):
        user.reads("Run 1 is under way")
    graph.wait_for(lambda: heartbeats and heartbeats[-1][1].elapsed > 1, "the run's first second")
    ben.wifi.lost, cut = {"up", "down"}, time.monotonic()
    taps = {BEN: [tap(ben, "[data-advice=faster]")], ANA: [tap(ana, "#good", *SLIDING)]}
    ana.reads("✓ Good")
    ben.reads("Cut off from the robot")
    assert "STOP will not work" in ben.words()
    taps[BEN].append(tap(ben, "#bad"))
    ben.reads("2 taps will be sent later")

    # Ana's tap gets through but its answer does not, and then she reloads.
    ana.wifi.lost = {"down"}
    taps[ANA].append(tap(ana, "[data-advice=slower]"))
    graph.wait_for_output(teach, f"critique 2 by {ANA}")
    ana.wifi.lost = set()
    ana.browser.refresh()
    ana.reads("✓ Slower")

    with ben.locked():
        cy.reads("Run 1 ended after")
        ana.reads("Drag along the blue path")
        ana.touch("#plan", (0.35, 0.5), (0.5, 0.5), (0.65, 0.5))
        ana.reads("about the yellow part")
        ana.type("#comment", COMMENT)
        ana.touch("[data-advice=room]")
        ana.reads("✓ More room")
        graph.wait_for(lambda: time.monotonic() - cut > OUTAGE, "the outage to have lasted")
        ben.wifi.lost = set()
    ben.reads("✓ Bad")
    ben.reads("about all of run 1")
    assert "Cut off" not in ben.words()

    ana.touch("#tab-mine")
    ana.reads("What you said (3)")
    ana.reads(COMMENT)
    assert ana.script("return [document.title, document.querySelector('img, #who b')]") == [
        "Teach the robot",
        None,
    ]
    ana.touch("#critiques li:last-child button")
    ana.reads("Taken back")

    # Any teacher can stop a run, whoever started it.
    run = graph.ddl("run", "--to", "dock")
    ana.reads("Run 2 is under way")
    for size in (phone_user.SIDEWAYS, phone_user.UPRIGHT):
        ana.turn(size)
        sizes = ana.script(TARGETS)
        assert len(sizes) == 8 and min(sizes) >= 44
    ana.touch("#stop")
    ben.reads("Run 2: stopped")
    graph.finish(run)

    for user, others in ((ana, (BEN, CY)), (ben, ("anabel", CY)), (cy, ("anabel", BEN))):
        page = user.script("return document.documentElement.outerHTML")
        assert not any(secret in page for secret in (*others, "calm", "eputation", "with weight"))
    invitations.revoke(BEN)
    ben.reads("This link has been ended")
    assert "Run" not in ben.words()
    ben.browser.refresh()
    ben.reads("This link does not work")

    assert teach.end() == 0
    assert "Traceback" not in teach.output and "[ERROR] [web]" not in teach.output
    assert not any(link.split("/")[3] in teach.output for link in links)
    with KnowledgeFile(file) as stored:
        history = stored.knowledge.history
        said = [entry for entry in stored.entries(with_views=()) if isinstance(entry, Critique)]
    assert [(each.teacher, each.score, each.advice, each.comment) for each in said] == [
        (ANA, 1, "", ""),
        (ANA, -1, "slower", ""),
        (ANA, -1, "room", COMMENT),
        (BEN, -1, "faster", ""),
        (BEN, -1, "", ""),
    ]
    assert {(each.run, each.origin) for each in said} == {(history.runs[0].id, "phone")}
    assert 0 < said[2].start < said[2].end < history.runs[0].duration
    assert [history.is_aside("critique", number) for number in (1, 2)] == [True, False]
    clock = np.transpose([(at, state.elapsed) for at, state in heartbeats if state.id == history.runs[0].id])
    for name, times in taps.items():
        moments = [each.moment for each in said if each.teacher == name and each.moment]
        for moment, (down, up) in zip(moments, times, strict=True):
            assert np.interp(down, *clock) - 0.5 < moment < np.interp(up, *clock) + 0.5
