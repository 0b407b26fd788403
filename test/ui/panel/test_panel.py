"""The panel, by mouse and keyboard, against the real nodes."""

import pytest
from corridor import corridor
from geometry_msgs.msg import TwistStamped

from ddl_ros.data.entries import Critique
from ddl_ros.msg import SimTruth
from ddl_ros.runtime.invitations import Invitations
from ddl_ros.store.knowledge_file import KnowledgeFile

ANA = "<b>ana</b>"
RULER, PLOT = 10, 50  # px from the timeline's top


def test_a_whole_session_is_held_from_two_panels(graph, open_panel, tmp_path, patient):
    file = tmp_path / "k.ddl"
    options = ("sim:=builtin", f"scenario:={corridor(tmp_path)}", patient)
    teach = graph.ddl("teach", *options, "--knowledge", file, "--domain", graph.domain)
    truths = graph.listen(SimTruth, "sim/truth", 1)
    ana, ben = open_panel(), open_panel(teacher="Ben", participant=True)
    panel, session = ana.panel, ana.panel.session
    ana.until(lambda: truths and len(session.situation.trail.scene.scan), "the first scan")
    ana.until(lambda: len(session.situation.sighting.nodes) == 5, "all the nodes")

    def demonstrate(metres):
        ana.click(panel.demonstrate.record)
        ana.reads(f"{ANA} is recording")
        ana.until(lambda: truths[-1].pose[0] < 1.2, "the robot to be on the start")
        ana.hold("w")
        ana.until(lambda: truths[-1].pose[0] > 1 + metres, "the key to drive the robot")
        ana.release("w")
        ana.until(lambda: truths[-1].pose[0] == truths[-3].pose[0], "the robot to stand")

    ana.turn_to()
    ana.add_teacher(ANA)
    demonstrate(0.3)
    ben.reads("Another teacher is recording")
    ana.click(panel.demonstrate.discard)
    ana.reads("Discarded")
    panel.demonstrate.speed.setValue(45)
    demonstrate(2.5)
    ana.click(panel.demonstrate.keep)
    ana.reads(f"Kept {ANA}'s demonstration")

    ana.click(panel.run.run)
    ana.reads(f"driving as {ANA}")
    ana.reads("About this moment of run 1")
    ana.type("b")
    ana.reads("takes effect when that run ends")
    ben.reads("Run 1 is under way")
    assert ANA not in ben.words()
    ana.reads("Run 1: reached goal")
    ben.reads("You have yet to vote on run 1")

    ana.until(lambda: session.review.playback, "the timeline")
    ana.drag(0.5, 1.5, RULER)
    assert (session.review.cursor, session.review.stretch) == (pytest.approx(1.5, abs=0.05), None)
    ana.drag(3, 1, PLOT)
    ana.reads("About run 1, 1.0 to 3.0 s")
    panel.critique.comment.setFocus()
    ana.type("<i>good grief, 1 wall</i>")  # none of these is a key to the panel here
    ana.click(panel.critique.advice["slower"])
    ana.reads("m/s there")
    assert panel.stage.view.hasFocus()
    ben.turn_to()
    ben.reads("About all of run 1")
    ben.type("g")
    ben.reads("Your critique of all of run 1 is recorded: ")
    ben.pick(ben.panel.critiques, rows=1)
    ben.reads("his way is trusted more")
    assert not any(secret in ben.words().lower() for secret in ("ana", "weight", "pairs", "reputation"))
    ana.reads("Everyone has voted on run 1")

    ana.turn_to()
    ana.pick(panel.critiques, rows=3, row=2)
    ana.reads(f"Critique 1 by {ANA} is about run 1 from")
    ana.pick(panel.critiques, rows=3)
    ana.click(panel.critiques.undo)
    ana.reads("Yet to vote on run 1: ben.")
    ana.pick(panel.demonstrations, rows=1)
    ana.until(lambda: session.review.playback, "the demonstration")
    for state in ("| Set aside", "| In use"):
        ana.click(panel.demonstrations.undo)
        ana.reads(state)
    panel.wishes.bring_forward()
    ana.reads("One more opinion would help most from")
    assert ben.panel.wishes is ben.panel.session.situation.logbook.wishes is None
    panel.reputations.bring_forward()
    ana.reads(f"{ANA} | 1.00")
    plain = type(panel.notice.textFormat())(0)
    assert all(label.textFormat() == plain for label in panel.findChildren(type(panel.notice)))

    ana.click(panel.run.run)
    ben.reads("Run 2 is under way")
    ana.reads(f"driving as {ANA}")
    ben.click(ben.panel.header.stop)
    ana.reads("Run 2: stopped")
    ana.click(panel.run.run)
    ana.reads("Run 3 is under way")
    ana.reads(f"driving as {ANA}")
    panel.close()
    ben.reads("Run 3: stopped")

    assert teach.end() == 0
    assert "Traceback" not in teach.output
    with KnowledgeFile(file) as stored:
        history = stored.knowledge.history
        said = [entry for entry in stored.entries(with_views=()) if isinstance(entry, Critique)]
    assert [(each.teacher, each.score, each.advice, each.start, each.end, each.comment) for each in said] == [
        (ANA, -1, "", None, None, ""),
        (ANA, -1, "slower", 1, 3, "<i>good grief, 1 wall</i>"),
        ("ben", 1, "", None, None, ""),
    ]
    assert said[0].moment and history.is_aside("critique", 3)
    assert [source.aside for source in history.demonstrations] == [False]


def test_a_panel_shows_a_teachers_qr_code_only_to_them_and_ends_their_link(graph, open_panel, tmp_path):
    page_socket = pytest.importorskip("page_socket")
    file, user = tmp_path / "k.ddl", open_panel(teacher="Ana")
    phones = user.panel.phones
    user.reads("start the session with web:=lan")
    for node in ("knowledge_base", "web"):
        graph.start(node, {"knowledge": file, "web.port": page_socket.free_port()})
    user.until(lambda: user.panel.session.situation.has("knowledge_base"), "knowledge_base")
    phones.parent().parent().setCurrentWidget(phones)
    user.click(phones.invite)
    user.reads("Only ana should scan this")
    link, served = phones.link.text(), Invitations(file)
    assert served.find(link.split("/")[3]).teacher == "ana" and phones.code.pixmap().width() > 150
    user.panel.session.pick_teacher("ben")
    user.until(lambda: link not in user.words(), "the link to be hidden")
    user.panel.session.pick_teacher("ana")
    user.click(phones.end)
    user.reads("ana's link is ended")
    assert not served.valid()


def test_keys_drive_in_the_graphs_own_type_and_never_leave_the_robot_moving(graph, open_panel):
    heard = graph.listen(TwistStamped, "/r1/joy_vel")
    user = open_panel(namespace="r1")
    panel = user.panel
    user.reads(f"No session was found (looked in ROS domain {graph.domain}, namespace /r1)")
    graph.start("demo_recorder", {"topics.teleop": "joy_vel", "robot.max_speed": 0.2}, namespace="r1")
    user.reads("The robot cannot see: nobody publishes on /r1/scan")
    assert "Nothing can be saved or looked up: knowledge_base is not running." in user.words()
    assert not heard

    def freeze():
        graph.wait_for(lambda: not heard[-1].twist.linear.x, "zero from a window that does not answer")
        user.release("w")

    def other_window():
        open_panel(namespace="elsewhere").turn_to()

    for parting in (
        lambda: user.release("w"),
        panel.critique.comment.setFocus,
        other_window,
        lambda: user.type(" "),
        freeze,
        panel.close,
    ):
        user.turn_to()
        panel.stage.view.setFocus()
        user.hold("w")
        user.until(lambda: heard and heard[-1].twist.linear.x == 0.2, "the robot's top speed")
        parting()
        user.until(lambda: not (any(panel.session.keyboard.command) or heard[-1].twist.linear.x), "zero")


def test_a_key_repeat_that_qt_takes_for_real_neither_stops_the_robot_nor_undoes_a_stop(open_panel):
    user = open_panel()
    session, sent = user.panel.session, []
    session.why_not_drive, session.keyboard._send = lambda: "", sent.append
    user.hold("w")
    user.repeat("w", at=1000)
    user.until(lambda: len(sent) > 4, "the command to be repeated")
    assert all(map(any, sent))
    session.stop()
    user.repeat("w", at=1040)
    assert not any(session.keyboard.command)
