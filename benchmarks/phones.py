"""Many phones tap once a second while the robot drives, and the web node is killed and started again.

    python benchmarks/phones.py [--phones 30] [--seconds 30]

The nodes are real processes. Each phone is a socket that behaves as the page does: it keeps its taps, sends
them in order until they are answered, and connects again. A tap is only answered once it is on disk.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import random
import signal
import sys
import time

import numpy as np
from quiet_graph import quiet_graph  # puts test/ on the path

# isort: split
from hallway import demonstration
from hallway_robot import PATIENT, HallwayRobot, knowledge_file, stored
from page_socket import free_port
from tornado.httpclient import HTTPClientError
from tornado.websocket import WebSocketError, websocket_connect

from ddl_ros.bringup.plan import NODES
from ddl_ros.data.entries import ADVICE, Critique, Enrolment, new_id
from ddl_ros.runtime.invitations import Invitations

RETRY = 0.5  # s, as on the page
CATCHING_UP = 12.0  # s from the kill, whose taps are not among the timed ones


class Phone:
    def __init__(self, link):
        self.address, self.taps, self.reading = f"ws{link.removeprefix('http')}socket", asyncio.Queue(), {}
        self.socket, self.answers, self.results = None, asyncio.Queue(), []

    async def listen(self):
        while True:
            try:
                self.socket = await websocket_connect(self.address)
                while text := await self.socket.read_message():
                    self.reading = (message := json.loads(text)).get("reading", self.reading)
                    if "answer" in message:
                        self.answers.put_nowait(message["answer"])
            except (OSError, HTTPClientError, WebSocketError):
                pass
            self.socket = None
            self.answers.put_nowait({"id": "", "result": "later"})
            await asyncio.sleep(RETRY)

    async def deliver(self):
        while tap := await self.taps.get():
            while (answer := await self._ask(tap))["result"] == "later":
                await asyncio.sleep(RETRY)
            self.results.append((tap, answer["result"], time.time() - tap["made"]))

    async def _ask(self, tap):
        while not self.answers.empty():
            self.answers.get_nowait()
        try:
            await self.socket.write_message(json.dumps(tap))
        except (AttributeError, WebSocketError):  # there is no socket, or it has closed
            return {"result": "later"}
        return await self.answers.get()

    async def tap(self, start, seconds):
        """At a random time within each second, as people are not in step."""
        for second in range(seconds):
            await asyncio.sleep(start + second + random.random() - time.time())
            advice, reading = random.choice(["", *ADVICE]), self.reading
            seen = {"run": reading["run"], "seen": reading["time"], "elapsed": reading["elapsed"]}
            said = {"score": -1 if advice else random.choice([-1, 1]), "advice": advice}
            self.taps.put_nowait({"kind": "critique", "id": new_id(), "made": time.time(), **said, **seen})
        self.taps.put_nowait(None)


def audience(links, start, seconds):
    """Each tap, with its result and the seconds until that. This runs in a process of its own."""

    async def watch():
        phones = [Phone(link) for link in links]
        listening = [asyncio.create_task(phone.listen()) for phone in phones]
        await asyncio.gather(
            *(job for phone in phones for job in (phone.tap(start, seconds), phone.deliver()))
        )
        for task in listening:
            task.cancel()
        return [result for phone in phones for result in phone.results]

    return asyncio.run(watch())


def row(what, figure, target=""):
    print(f"| {what} | {figure} | {target} |", file=sys.__stdout__, flush=True)


def milliseconds(seconds):
    return "median {:.0f} ms, p95 {:.0f} ms, at most {:.0f} ms".format(
        *1000 * np.percentile(seconds, [50, 95, 100])
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--phones", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=30, help="of steady tapping, before the kill")
    options = parser.parse_args()
    names, seconds = [f"scripted {n}" for n in range(options.phones)], options.seconds + round(CATCHING_UP)
    with multiprocessing.get_context("spawn").Pool(1) as pool, quiet_graph() as graph:
        slow = demonstration("guide", 10 / (seconds + 90))
        file = knowledge_file(graph.folder, slow, *(Enrolment(teacher=name) for name in names))
        parameters = {"knowledge": file, "web.port": free_port(), **PATIENT}
        nodes = {name: graph.start(name, parameters) for name in (*NODES["teach"], "monitor", "web")}
        robot, invitations = HallwayRobot(graph), Invitations(graph.folder / os.path.basename(file))
        for name, words in (("web", "The page"), ("critique_server", "Ready"), ("policy_executor", "Ready")):
            graph.wait_for_output(nodes[name], words)
        links = [invitations.address + invitations.invite(name) for name in names]
        robot.drive(1.0)
        start = time.time() + 4
        tapping = pool.apply_async(audience, (links, start, seconds))
        graph.wait_for(lambda: time.time() > start, "the phones to connect")

        scans, commands, load = [], [], os.getloadavg()[0]
        robot.edit = lambda _: scans.append(time.monotonic())
        graph.node.create_subscription(
            type(robot.commands[-1]), "cmd_vel", lambda _: commands.append(time.monotonic()), 100
        )
        used = {name: node.seconds_used for name, node in nodes.items()}
        graph.pause(options.seconds)
        used = {name: (node.seconds_used - used[name]) / options.seconds for name, node in nodes.items()}
        killed = time.time()
        nodes["web"].end(signal.SIGKILL)
        graph.start("web", parameters)
        graph.wait_for(tapping.ready, "the last answer", 80)
        assert robot.states[-1].running, robot.states[-1].reason
        missed = np.diff(scans[5:])[np.diff(np.searchsorted(commands, scans[5:])) == 0]
        ended = time.monotonic()
        robot.handle.cancel_goal_async()
        robot.result()
        ended = time.monotonic() - ended
        results, kept = tapping.get(), [each.id.removeprefix("web-") for each in stored(file, Critique)]

    ids = {tap["id"] for tap, _, _ in results}
    steady = [wait for tap, _, wait in results if tap["made"] + wait < killed]
    row(f"Tap to answer, {len(steady)} taps from {len(names)} phones", milliseconds(steady), "100 ms at p95")
    gaps = "".join(f"; the next came after {1000 * gap:.0f} ms" for gap in missed[:3])
    row("Scans at 10 Hz without a command before the next", f"{len(missed)} of {len(scans) - 6}{gaps}", 0)
    row("Taps lost, across a killed web node", f"{len(ids - set(kept))} of {len(names) * seconds}", 0)
    row("Taps doubled", len(kept) - len(ids & set(kept)), 0)
    row("Longest wait for an answer after the kill", f"{max(wait for _, _, wait in results):.1f} s")
    row("From the stop until the run and all its taps have taken effect", f"{ended:.1f} s")
    row("Share of a core", ", ".join(f"`{name}` {share:.0%}" for name, share in used.items()))
    row("Load average, before and after", f"{load:.1f}, {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
