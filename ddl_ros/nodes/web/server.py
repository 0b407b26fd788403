"""The web server, on a thread of its own. All that the seats do happens on that thread."""

from __future__ import annotations

import asyncio
import logging
import threading
from collections.abc import Callable

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application

from ddl_ros.client.link.ros_link import RosLink
from ddl_ros.client.model.actions import Notice
from ddl_ros.errors import Refusal
from ddl_ros.nodes.web.audience import Audience
from ddl_ros.nodes.web.exposure import bind_address, encryption_of
from ddl_ros.nodes.web.handlers import ENDED, PageHandler, SocketHandler
from ddl_ros.nodes.web.requests import MAX_MESSAGE
from ddl_ros.runtime.invitations import Invitations
from ddl_ros.runtime.settings.web_settings import WebSettings

TICK = 0.1  # s between two looks for news to tell
IDLE_TIMEOUT = 10  # s that a connection may take over its request, or leave a ping unanswered


class WebServer:
    """`report` is told of every error. None of them ends the server, since the stop must go on working."""

    def __init__(
        self, web: WebSettings, invitations: Invitations, namespace: str, report: Callable[[Exception], None]
    ) -> None:
        self._web, self._report, self._encryption = web, report, encryption_of(web)
        try:
            self._listening = bind_sockets(web.port, bind_address(web))
        except OSError as error:
            raise Refusal(
                f"port {web.port} cannot be served: {error.strerror}; choose another with web_port:=PORT"
            ) from None
        logging.getLogger("tornado").setLevel(logging.CRITICAL + 1)  # its messages quote addresses
        self._loop = asyncio.new_event_loop()
        self._link = RosLink(namespace, has_controls=False, on_news=self._wake)
        self._audience = Audience(self._link, invitations)
        self._sockets: list[SocketHandler] = []
        self._is_closing = False
        self._thread = threading.Thread(target=self._run, name="ddl web", daemon=True)
        self._link.start(self._audience.session)
        self._thread.start()

    def close(self) -> None:
        """Ends a run that a phone started, which would be left without its stop."""
        self._is_closing = True
        self._thread.join(IDLE_TIMEOUT)
        self._link.close()

    def _run(self) -> None:
        asyncio.set_event_loop(self._loop)
        self._loop.run_until_complete(self._serve())

    async def _serve(self) -> None:
        application = Application(
            [(r"/[^/]+/socket", SocketHandler), (r".*", PageHandler)],
            web=self._web,
            audience=self._audience,
            sockets=self._sockets,
            report=self._report,
            log_function=lambda _: None,
            websocket_max_message_size=MAX_MESSAGE,
            websocket_ping_interval=IDLE_TIMEOUT,
        )
        server = HTTPServer(
            application,
            ssl_options=self._encryption,
            max_header_size=MAX_MESSAGE,
            max_body_size=MAX_MESSAGE,
            idle_connection_timeout=IDLE_TIMEOUT,
            body_timeout=IDLE_TIMEOUT,
        )
        server.add_sockets(self._listening)
        while not self._is_closing:
            self._attempt(self._hear)
            self._attempt(self._tell)
            await asyncio.sleep(TICK)
        server.stop()
        for socket in list(self._sockets):
            socket.end()

    def _wake(self) -> None:
        self._loop.call_soon_threadsafe(self._attempt, self._hear)

    def _hear(self) -> None:
        session = self._audience.session
        self._link.deliver()
        self._audience.note_time()
        if not session.notice.good:  # the link's own trouble
            trouble, session.notice = session.notice.text, Notice()
            raise Refusal(trouble)

    def _tell(self) -> None:
        seats = self._audience.seats()
        for socket in list(self._sockets):
            if socket.seat in seats:
                self._attempt(socket.tell_news)
            else:
                socket.end(ENDED)

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except Exception as error:
            self._report(error)
