"""The page and its socket, as Tornado serves them. Every address begins with a link's token."""

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import Any

from tornado.web import Finish, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from ddl_ros.errors import Refusal
from ddl_ros.nodes.web.bulletin import Bulletin
from ddl_ros.nodes.web.exposure import is_own_host
from ddl_ros.nodes.web.requests import opened, request_of
from ddl_ros.nodes.web.seat import Seat

PAGE = Path(__file__).with_name("page")
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
FILES = {file.name: file for file in PAGE.iterdir() if file.suffix in TYPES}
MOST_SOCKETS = 4  # of one link; the oldest gives way, as it may be one that a phone has lost
MOST_UNSENT = 100  # messages to a page that does not read them
ENDED, NOT_UNDERSTOOD = 4403, 1007  # codes with which a socket is closed
NO_LINK = """<!DOCTYPE html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>No link</title>
<h1>This link does not work</h1><p>It may have been ended, or replaced by a newer one.
Ask whoever runs the session for your own QR code, and scan that.</p></html>"""


class LinkHandler(RequestHandler):
    """Refuses all that comes from another site, or without a link that holds. It logs no address."""

    seat: Seat

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cross-Origin-Resource-Policy", "same-origin")

    def prepare(self) -> None:
        request, token = self.request, self.request.path.strip("/").partition("/")[0]
        origin = request.headers.get("Origin")
        is_foreign = origin is not None and not self.check_origin(origin)
        if is_foreign or not is_own_host(request.host_name, self.settings["web"]):
            self._refuse()
        if not (seat := self.settings["audience"].seat_of(token)):
            self._refuse()
        self.seat = seat

    def check_origin(self, origin: str) -> bool:
        return origin.lower() == f"{self.request.protocol}://{self.request.host}".lower()

    def log_exception(self, _: Any, error: BaseException | None, __: Any) -> None:
        if isinstance(error, Exception):
            self.settings["report"](error)

    def _refuse(self) -> None:
        self.set_status(403)
        raise Finish(NO_LINK)


class PageHandler(LinkHandler):
    def get(self) -> None:
        token, slash, name = self.request.path.lstrip("/").partition("/")
        if not slash:
            self.redirect(f"/{token}/")
        elif file := FILES.get(name or "index.html"):
            socket = f"{self.request.protocol.replace('http', 'ws')}://{self.request.host}"
            self.set_header(
                "Content-Security-Policy",
                f"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self' {socket}; "
                "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
            )
            self.set_header("Content-Type", f"{TYPES[file.suffix]}; charset=utf-8")
            self.write(file.read_bytes())
        else:
            self.send_error(404)

    head = get


class SocketHandler(LinkHandler, WebSocketHandler):
    def open(self, *_: str, **__: str) -> None:
        self._bulletin, self._unsent = Bulletin(self.seat), 0
        self.set_nodelay(True)
        sockets: list[SocketHandler] = self.settings["sockets"]
        sockets.append(self)
        for oldest in [each for each in sockets if each.seat is self.seat][:-MOST_SOCKETS]:
            oldest.end()
        self.tell_news()

    def on_message(self, message: str | bytes) -> None:
        if not self.settings["audience"].holds(self.seat.invitation):
            self.end(ENDED)
            return
        try:
            id, fields = opened(message)
        except Refusal as refusal:
            self.end(NOT_UNDERSTOOD, str(refusal))
            return

        def respond(answer: dict[str, Any]) -> None:
            self._send({"answer": {"id": id, **answer}})

        try:
            self.seat.take(request_of(id, fields), respond)
        except Refusal as refusal:
            respond({"result": "refused", "text": self.seat.session.worded(str(refusal))})

    def on_close(self) -> None:
        if self in self.settings["sockets"]:
            self.settings["sockets"].remove(self)

    def end(self, code: int | None = None, reason: str | None = None) -> None:
        self.on_close()
        self.close(code, reason)

    def tell_news(self) -> None:
        if not self._unsent and (news := self._bulletin.news()) is not None:
            self._send(news)

    def _send(self, message: dict[str, Any]) -> None:
        def gone(future: Any) -> None:
            self._unsent -= 1
            if not future.cancelled():
                future.exception()  # a socket that has closed is no error

        try:
            text = json.dumps({"time": time.time(), **message}, separators=(",", ":"))
            self.write_message(text).add_done_callback(gone)
        except WebSocketClosedError:
            return
        self._unsent += 1
        if self._unsent > MOST_UNSENT:
            self.end()
