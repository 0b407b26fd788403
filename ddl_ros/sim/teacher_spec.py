"""A scripted teacher, as a scenario file describes one."""

from __future__ import annotations

from dataclasses import MISSING, dataclass

from ddl_ros.data.entries import teacher_name
from ddl_ros.errors import Refusal
from ddl_ros.schema import Declared, SettingRefusal, setting
from ddl_ros.sim.world.course import Point, place

CONTROLS = ("stick", "keys", "stop_and_turn")
CRITICS = (
    "honest",
    "lay",
    "drag",
    "partisan",
    "saboteur",
    "random",
    "flooder",
    "turncoat",
    "colluder",
    "silent",
)


@dataclass(frozen=True)
class Faults(Declared):
    """What makes a scripted teacher drive and critique like a person. Zero turns a fault off."""

    noise: float = setting(0.06, "Unsteadiness of the steering.", unit="rad/s", low=0, high=2)
    delay: float = setting(0.2, "How late they react.", unit="s", low=0, high=2)
    hold: float = setting(0.2, "Time between two presses of a key.", unit="s", low=0, high=2)
    turn_step: float = setting(0.1, "Steps in which they steer.", unit="rad/s", low=0, high=2)
    speed_step: float = setting(0.1, "Steps of their speed, as a share of it.", low=0, high=1)
    variation: float = setting(
        0.06, "Spread of speed, lookahead and delay between demonstrations, as a share.", low=0, high=0.4
    )
    wander: float = setting(
        0.03, "Spread of the route's points between demonstrations.", unit="m", low=0, high=1
    )
    pauses: float = setting(0.03, "How often they pause, if they use keys.", unit="Hz", low=0, high=1)
    overshoots: float = setting(
        0.3, "Share of the corners that they drive past and back up to, if they use keys.", low=0, high=1
    )
    missed: float = setting(0.1, "Share of their critiques that they fail to give.", low=0, high=1)
    mistaken: float = setting(0.1, "Share of their critiques that are mistaken.", low=0, high=1)


@dataclass(frozen=True)
class Teacher(Declared):
    """With a route they demonstrate; with a critic they critique."""

    name: str = setting(MISSING, "Their name.")
    route: tuple[Point, ...] = place((), "The points that they steer by, from start to goal.")
    speed: float = setting(0.5, "Their speed in the open.", unit="m/s", low=0.02, high=20)
    lookahead: float = setting(
        0.6, "How far ahead they aim; a longer one cuts corners.", unit="m", low=0.1, high=20
    )
    controls: str = setting(
        "stick",
        "A stick; keys that are full on or off; or such keys, stopping for each turn.",
        choices=CONTROLS,
    )
    demonstrations: int | None = setting(
        None, "How many they give, if not as many as the scenario says.", low=1, high=100
    )
    critic: str | None = setting(None, "How they critique, if they do.", choices=CRITICS)
    wish: float | None = setting(
        None, "The speed that they like to see in the open, if not their own.", unit="m/s", low=0.02, high=20
    )
    tight_wish: float | None = setting(
        None, "Likewise in tight places, if not as in the open.", unit="m/s", low=0.02, high=20
    )
    caution: float | None = setting(
        None, "How much room they want; by default, the slower the more.", low=0, high=1
    )
    faults: Faults = Faults()

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            object.__setattr__(self, "name", teacher_name(self.name))
        except Refusal as refusal:
            raise SettingRefusal("name", f"cannot be used: {refusal}") from None
        if not self.route and self.critic is None:
            raise SettingRefusal("route", "is missing; a teacher needs a route, a critic or both")
