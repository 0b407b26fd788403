"""What a client sends to critique_server."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Submission:
    """A critique as it was sent: the fields of ddl_ros/msg/Critique."""

    teacher: str
    score: float
    run: int = 0
    start: float = 0.0
    end: float = 0.0
    now: bool = False
    moment: float = 0.0
    advice: str = ""
    comment: str = ""
    id: str = ""
    origin: str = ""
