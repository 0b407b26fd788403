"""Places in the panel, against the real nodes."""

from corridor import corridor

from ddl_ros.msg import SimTruth

DOCK = "<b>dock</b>"


def test_places_are_named_while_recording_renamed_and_driven_to(graph, open_panel, tmp_path, patient):
    options = ("sim:=builtin", f"scenario:={corridor(tmp_path)}", patient)
    graph.ddl("teach", *options, "--knowledge", tmp_path / "k.ddl", "--domain", graph.domain)
    truths = graph.listen(SimTruth, "sim/truth", 1)
    ana, ben = (
        open_panel(teacher="ana"),
        open_panel(teacher="ben", participant=True, allowed=["record", "run"]),
    )
    panel, situation = ana.panel, ana.panel.session.situation
    ana.until(
        lambda: truths and len(situation.trail.scene.scan) and len(situation.sighting.nodes) == 5, "the nodes"
    )

    ana.turn_to()
    panel.demonstrate.ends.origin.setText(DOCK)
    panel.demonstrate.speed.setValue(45)
    ana.click(panel.demonstrate.record)
    ana.reads("ana is recording")
    ana.hold("w")
    ana.until(lambda: truths[-1].pose[0] > 3, "the key to drive the robot")
    ana.release("w")
    ana.until(lambda: truths[-1].pose[0] == truths[-3].pose[0], "the robot to stand")
    panel.demonstrate.ends.goal.setText("Lab")
    ana.click(panel.demonstrate.keep)
    ana.until(lambda: situation.places == [DOCK, "lab"], "both names")
    ana.until(lambda: not panel.demonstrate.ends.goal.text(), "the name to be used up")

    ana.pick(panel.places, rows=2, row=1)
    assert panel.places.view.isVisible()
    for name, answer in ((DOCK, "another place is already called"), ("Kitchen", "lab is now called kitchen")):
        panel.places.name.setText(name)
        ana.click(panel.places.rename)
        ana.until(lambda answer=answer: answer in ana.words().lower(), answer)
    ana.until(lambda: situation.plan.places[1].name == "kitchen", "the new plan")
    ana.click(panel.places.go)
    ana.reads("of the way to kitchen")
    ana.reads("Run 1: reached goal")

    theirs = ben.panel
    ben.pick(theirs.places, rows=2)
    assert theirs.session.situation.plan.teachers == [""]
    controls = theirs.places.go, theirs.places.rename, theirs.demonstrate.ends, theirs.run.destination
    assert not any(control.isVisible() for control in controls)
