import pytest

from ddl_ros.msg import RunState
from ddl_ros.ros.qos import LATCHED


@pytest.fixture
def user(open_panel):
    """At a panel that takes any critique, and keeps it in `said`."""
    user = open_panel(teacher="ana")
    session, user.said = user.panel.session, []
    session.why_not_critique = lambda: ""
    session.critique = lambda *words: user.said.append(words) or True
    user.turn_to()
    user.until(user.panel.critique.good.isEnabled, "critiques to be taken")
    return user


def test_after_a_comment_has_gone_with_a_click_the_keys_critique_again(user):
    card = user.panel.critique
    user.click(card.comment)
    user.type("too fast, 2 bends")
    user.click(card.advice["slower"])
    user.type("g")
    assert user.said == [(-1, "slower", "too fast, 2 bends"), (1, "", "")]
    assert not card.comment.text()


def test_a_click_anywhere_else_or_escape_ends_the_typing_in_every_box(user):
    panel = user.panel
    tab_bar = panel.runs.parent().parent().tabBar()
    for box in panel.findChildren(type(panel.critique.comment)):
        for elsewhere in (panel.header.stop, panel.demonstrate.speed, tab_bar, panel.notice, None):
            user.click(box)
            user.type("be")
            user.click(elsewhere) if elsewhere else user.escape()
            assert box.text() == "be"
            box.clear()
            user.type("b")
            assert (user.said, box.text()) == ([(-1, "", "")], "")
            user.said.clear()


@pytest.mark.parametrize(("typed", "votes"), [("", 1), ("not ", 0)])
def test_a_run_from_elsewhere_takes_the_keys_from_an_empty_box_only(graph, user, typed, votes):
    user.click(user.panel.critique.comment)
    user.type(typed)
    runs = graph.node.create_publisher(RunState, "ddl/run", LATCHED)
    graph.node.create_timer(0.1, lambda: runs.publish(RunState(id="r", number=1, running=True)))
    user.reads("Run 1 is under way")
    user.type("g")
    assert len(user.said) == votes
