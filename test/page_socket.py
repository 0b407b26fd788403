"""Speaks to the web node as its page does, without a browser."""

import json
import socket
import time
import urllib.error
import urllib.request

import websocket

from ddl_ros.data.entries import new_id

TIMEOUT = 60  # s; only a failing test waits this long


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def fetched(address, context=None, **headers):
    """The status, the headers and the body. It goes through no proxy."""
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    request = urllib.request.Request(address, headers=headers)
    try:
        response = urllib.request.build_opener(*handlers).open(request, timeout=TIMEOUT)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.headers, response.read().decode()


class Closed(Exception):
    """Holds the code that the socket was closed with."""


class PageSocket:
    def __init__(self, link, **options):
        address = f"ws{link.removeprefix('http')}socket"
        self.socket = websocket.create_connection(address, TIMEOUT, http_no_proxy=["*"], **options)
        self.transcript, self.state, self.reading = [], {}, None
        self.runs, self.critiques, self.answers = [], {}, {}

    def hear(self):
        kind, data = self.socket.recv_data()
        if kind == websocket.ABNF.OPCODE_CLOSE:
            raise Closed(int.from_bytes(data[:2], "big"))
        self.transcript.append(message := json.loads(data))
        for name in ("state", "reading", "runs"):
            setattr(self, name, message.get(name, getattr(self, name)))
        self.critiques |= {critique["id"]: critique for critique in message.get("critiques", ())}
        if answer := message.get("answer"):
            self.answers[answer["id"]] = answer

    def until(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not (value := condition()):
            assert time.monotonic() < deadline, self.transcript[-10:]
            self.hear()
        return value

    def ready(self):
        self.until(lambda: self.state.get("ready"))
        return self

    def send(self, kind, **fields):
        """Gives the request's ID."""
        request = {"kind": kind, "id": new_id(), "made": time.time(), **fields}
        self.answers.pop(request["id"], None)
        self.socket.send(json.dumps(request))
        return request["id"]

    def ask(self, kind, **fields):
        id = self.send(kind, **fields)
        return self.until(lambda: self.answers.get(id))
