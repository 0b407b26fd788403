"""The session in the words that the panel shows."""

from __future__ import annotations

import re

from ddl_ros.client.model.problems import problems_of
from ddl_ros.client.model.state import ClientState
from ddl_ros.runtime.history_rows import CritiqueRow
from ddl_ros.words import listed

ADVICE_WORDS = {
    "slower": "Slower",
    "faster": "Faster",
    "left": "More left",
    "right": "More right",
    "room": "More room",
}
ENDING_WORDS = {
    "goal": "Reached goal",
    "stopped": "Stopped",
    "takeover": "Taken over",
    "stuck": "Got stuck",
    "lost": "Got lost",
    "timeout": "Out of time",
    "fault": "Fault",
}
MOST_NAMES = 6
OPENINGS = re.compile(
    "(an?|critique|demonstration|it|no|nobody|noted|recording|refused|run|the|there|your?):? "
)


def sentence(text: str) -> str:
    """With a full stop, and with a capital unless it may begin with a name."""
    text = text[0].upper() + text[1:] if OPENINGS.match(text) else text
    return text if text.endswith((".", "?")) else f"{text}."


def headline(situation: ClientState) -> str:
    """What the robot is doing."""
    run = situation.run
    if situation.is_running:
        driver = f", driving as {run.driven_by}" if run.driven_by else ""
        doing = f", {run.activity.partition(',')[0]}" if run.activity else driver
        return f"{f'Run {run.number}' if run.number else 'A run'} is under way: {run.elapsed:.0f} s{doing}"
    if situation.recorder:
        kind = "correction" if situation.recording.corrects else "demonstration"
        return f"{situation.recorder} is recording a {kind}"
    if not situation.sighting.nodes:
        return "Not connected" if situation.sighting.settled else "Looking for the robot …"
    return "Not ready" if problems_of(situation.sighting) else "Ready"


def step_title(situation: ClientState, number: int, title: str) -> str:
    """A participant need not have all the steps, so theirs have no numbers."""
    return title if situation.participant else f"{number}  {title}"


def said(critique: CritiqueRow) -> str:
    if critique.advice:
        return ADVICE_WORDS.get(critique.advice, critique.advice)
    word = "Good" if critique.score > 0 else "Bad" if critique.score < 0 else "Neutral"
    return word if abs(critique.score) in (0, 1) else f"{word} {critique.score:+.2g}"


def answer_to(critique: CritiqueRow) -> str:
    return critique.answer or ("It takes effect when its run ends" if critique.pending else "It is recorded")


def where(critique: CritiqueRow) -> str:
    if critique.moment is not None:
        return f"at {critique.moment:.1f} s"
    if critique.end is not None:
        return f"{critique.start or 0:.1f}\N{EN DASH}{critique.end:.1f} s"
    return f"from {critique.start:.1f} s" if critique.start else "whole run"


def turnout(situation: ClientState, run: int, run_id: str) -> str:
    """Who has yet to vote on a run. A participant is told of nobody else."""
    waiting = situation.logbook.yet_to_vote(
        run_id, filter(None, situation.teachers or [situation.participant])
    )
    if situation.participant:
        return f"You have {'yet to vote' if waiting else 'voted'} on run {run}."
    if not waiting:
        return f"Everyone has voted on run {run}."
    return f"Yet to vote on run {run}: {listed(waiting, MOST_NAMES)}."
