"""The thread on which a panel speaks ROS, and the two queues between it and the window."""

from __future__ import annotations

import functools
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ddl_ros.client.link.connection import Connection
from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.interface import Done
from ddl_ros.client.model.playback import Playback
from ddl_ros.data.entries import Entry
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.ros.blocking_client import Client
from ddl_ros.ros.dds_profile import choose_transport
from ddl_ros.ros.spin import describe
from ddl_ros.runtime.replays import Replay
from ddl_ros.runtime.submission import Submission

REFRESH_PERIOD = 0.5  # s
CLOSING = 5.0  # s that the window waits for the thread to shut down
NEWS_BUDGET = 0.02  # s that the window spends on news before it draws again


class RosLink:
    """A `Link`. It has a ROS context of its own, so rqt's spinning and other panels do not affect it."""

    def __init__(
        self, namespace: str = "", has_controls: bool = True, on_news: Callable[[], None] = lambda: None
    ) -> None:
        """Without controls it neither hears the robot's sensors nor has a teleop to drive it on.

        `on_news` is called, on any thread, whenever there is something to `deliver`.
        """
        choose_transport()  # now, since the environment must not change under Qt from another thread
        self._namespace, self._has_controls, self._on_news = namespace, has_controls, on_news
        self._orders: deque[Callable[[Connection], None]] = deque()
        self._news: deque[Callable[[], None]] = deque()
        self._sketcher = ThreadPoolExecutor(1)
        self._sketch: Any = None
        self._bell: Any = None
        self._bell_lock = threading.RLock()  # a signal may close the link in the middle of an order
        self._thread = threading.Thread(target=self._serve, name="ddl panel", daemon=True)
        self._closed = False

    def start(self, session: ClientSession) -> None:
        self._session = session
        if not self._closed:
            self._thread.start()

    def deliver(self) -> None:
        """Tell the session what has been heard. This is for the window's thread."""
        deadline = time.monotonic() + NEWS_BUDGET
        while self._news and time.monotonic() < deadline:
            self._news.popleft()()

    def close(self) -> None:
        self._closed = True
        self._order(lambda _: None)
        if self._thread.is_alive():
            self._thread.join(CLOSING)
        self._sketcher.shutdown(wait=False, cancel_futures=True)

    def start_demonstration(self, teacher: str, from_place: str, done: Done) -> None:
        self._order(lambda ros: ros.teaching.start_demonstration(teacher, from_place, self._later(done)))

    def stop_demonstration(self, teacher: str, discard: bool, to_place: str, done: Done) -> None:
        self._order(
            lambda ros: ros.teaching.stop_demonstration(teacher, discard, to_place, self._later(done))
        )

    def drive(self, command: Twist2D) -> None:
        self._order(lambda ros: ros.drive(command))

    def run(self, teacher: str, to: Sequence[str], done: Done) -> None:
        self._order(lambda ros: ros.teaching.run(teacher, to, self._later(done)))

    def stop(self, done: Done) -> None:
        self._order(lambda ros: ros.teaching.stop(ros.halt, self._later(done)))

    def mark_contact(self) -> None:
        self._order(lambda ros: ros.teaching.mark_contact())

    def critique(self, submission: Submission, done: Done) -> None:
        self._order(lambda ros: ros.teaching.critique(submission, self._later(done)))

    def append(self, entry: Entry, done: Done) -> None:
        self._order(lambda ros: ros.knowledge.append(entry, self._later(done)))

    def invite(self, teacher: str, is_operator: bool, revoke: bool, done: Done) -> None:
        self._order(lambda ros: ros.teaching.invite(teacher, is_operator, revoke, self._later(done)))

    def fetch_playback(self, subject: str, number: int, done: Callable[[Playback | str], None]) -> None:
        def sketch(data: bytes | str) -> None:
            try:
                self._post(done, data if isinstance(data, str) else Playback(Replay.decoded(data)))
            except Exception as error:
                self._post(done, describe(error))

        def arrived(data: bytes | str) -> None:
            if self._sketch:
                self._sketch.cancel()
            self._sketch = self._sketcher.submit(sketch, data)

        self._order(lambda ros: ros.knowledge.fetch_replay(subject, number, arrived))

    def _order(self, order: Callable[[Connection], None]) -> None:
        self._orders.append(order)
        with self._bell_lock:
            if self._bell:
                self._bell.trigger()

    def _post(self, function: Callable[..., None], *arguments: Any) -> None:
        self._news.append(functools.partial(function, *arguments))
        self._on_news()

    def _later(self, done: Done) -> Done:
        return functools.partial(self._post, done)

    def _serve(self) -> None:
        try:
            with Client(self._namespace) as client:
                connection = Connection(client, self._session, self._post, self._has_controls)
                self._bell = client.node.create_guard_condition(lambda: None)
                try:
                    self._spin(client, connection)
                finally:
                    with self._bell_lock:
                        self._bell = None
                    connection.close()
        except Exception as error:
            self._post(self._session.tell, False, f"the panel cannot use ROS: {describe(error)}")

    def _spin(self, client: Client, connection: Connection) -> None:
        refreshed = 0.0
        while self._orders or not self._closed:
            try:
                if self._orders:
                    self._orders.popleft()(connection)
                elif time.monotonic() - refreshed > REFRESH_PERIOD:
                    refreshed = time.monotonic()
                    connection.refresh_graph()
                else:
                    client.executor.spin_once(timeout_sec=REFRESH_PERIOD)
            except Exception as error:  # whatever went wrong, the stop button must go on working
                self._post(self._session.tell, False, describe(error))
