"""The runs that one goal asks for: which comes next, and what is left if it is stopped. No ROS."""

from __future__ import annotations

from dataclasses import dataclass

from ddl_ros.control.errand import Errand
from ddl_ros.control.path_tracking_controller import CREEP, PathTrackingController
from ddl_ros.control.run_loop import RunLoop
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import Coverage
from ddl_ros.policy.network.places import NEARBY
from ddl_ros.policy.policy import Policy

NO_WAY_BACK = "the robot did not begin at a place, so it has none to come back to"


@dataclass(frozen=True)
class Order:
    """The fields of a goal of `ddl/execute` that say where to drive."""

    to: tuple[str, ...] = ()
    laps: int = 0
    wait: float = 0.0
    and_back: bool = False
    goal: tuple[float, float] | None = None
    time_limit: float = 0.0
    evaluation: bool = False

    @property
    def is_errand(self) -> bool:
        return bool(self.to or self.laps > 1 or self.and_back)


class Itinerary:
    def __init__(self, policy: Policy, order: Order, environment: str) -> None:
        if order.goal and order.is_errand:
            raise Refusal("a run goes to places or to a position, not to both")
        if order.and_back and not policy.settings.follows_paths:
            raise Refusal("coming back needs the default method, and a perception.progress_weight above 0")
        self.order, self._environment = order, environment
        self._errand = Errand(policy, order.to, order.laps, order.wait)
        self._must_return = order.and_back
        self._origin: str | None = None
        """The place where the robot began, once it knows; empty if that was at none."""

    @property
    def is_done(self) -> bool:
        return self._errand.is_done and not self._must_return

    @property
    def is_evaluation(self) -> bool:
        """Whether the next run is one. The way back always is."""
        return self.order.evaluation or self._errand.is_done

    def next_run(
        self, policy: Policy, lidar: Coverage, before: RunLoop | None, mounting_is_known: bool
    ) -> RunLoop:
        if self._errand.is_done and not self._origin:
            raise Refusal(NO_WAY_BACK)
        return RunLoop(
            policy,
            lidar,
            environment=self._environment,
            goal=self.order.goal,
            to=self._origin or "" if self._errand.is_done else self._errand.destination,
            before=before,
            time_limit=self.order.time_limit,
            evaluation=self.is_evaluation,
            mounting_is_known=mounting_is_known,
        )

    def require_way_back(self, loop: RunLoop) -> None:
        """Refuse a run that is known, before it begins, to leave the robot with nowhere to return to."""
        self.note_origin(loop)
        if self._must_return and self._origin == "":
            raise Refusal(NO_WAY_BACK)

    def note_origin(self, loop: RunLoop) -> None:
        """The robot may have crept some way before it is first sure where it is."""
        controller = loop.controller
        if self._origin is None and isinstance(controller, PathTrackingController) and controller.fix:
            here, places = controller.fix.progress, controller.policy.network.places
            gaps = {place.name: abs(place.progress - here) for place in places}
            near = [name for name, gap in gaps.items() if gap < NEARBY + CREEP * loop.elapsed]
            self._origin = min(near, key=gaps.__getitem__, default="")

    def arrived(self, place: str) -> None:
        if not self._errand.is_done:
            self._errand.arrived(place)
        if self._errand.is_done and place == self._origin:
            self._must_return = False
