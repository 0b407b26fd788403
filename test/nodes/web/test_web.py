"""The web node beside the real knowledge_base and critique_server, spoken to as its page does."""

import json
import re
import shutil
import signal
import ssl
import subprocess
import time

import pytest
from afternoon import afternoon

from ddl_ros.data.entries import Critique, SetAside, new_id
from ddl_ros.msg import RunState
from ddl_ros.ros.qos import LATCHED
from ddl_ros.ros.remote_writer import RemoteWriter
from ddl_ros.runtime.invitations import Invitations
from ddl_ros.srv import Invite
from ddl_ros.store.knowledge_file import KnowledgeFile

websocket = pytest.importorskip("websocket")
from page_socket import Closed, PageSocket, fetched, free_port  # noqa: E402


class Lesson:
    def __init__(self, graph, folder, nodes=("knowledge_base", "critique_server"), **web):
        self.graph, self.file = graph, afternoon(folder / "k.ddl")
        self.invitations, self.port = Invitations(self.file), free_port()
        self._parameters = {"knowledge": self.file, "web.port": self.port}
        self._parameters |= {f"web.{key}": value for key, value in web.items()}
        for name in nodes:
            graph.start(name, self._parameters)
        self.start_web()

    def start_web(self):
        self.web = self.graph.start("web", self._parameters)
        self.graph.wait_for_output(self.web, "The page is at")

    def link(self, teacher, **options):
        return self.invitations.address + self.invitations.invite(teacher, **options)

    def critiques(self):
        """Those given on phones."""
        with KnowledgeFile(self.file) as file:
            return [
                each for each in file.entries(()) if isinstance(each, Critique) and each.origin == "phone"
            ]


def is_refused(link, **headers):
    """Both the page and its socket."""
    options = {name.lower(): value for name, value in headers.items()}
    with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
        PageSocket(link, **options)
    return all(fetched(link + name, **headers)[0] == 403 for name in ("", "page.js"))


def closing_code(page):
    with pytest.raises(Closed) as closed:
        page.until(lambda: False)
    return closed.value.args[0]


def test_a_link_is_one_teachers_only_way_in_and_shows_and_does_only_what_is_theirs(graph, tmp_path):
    lesson = Lesson(graph, tmp_path)
    links = {name: lesson.link(name) for name in ("zelda", "ben", "cat")}
    link, address = links["ben"], lesson.invitations.address
    assert address == f"http://127.0.0.1:{lesson.port}"

    # A missing link, a wrong one, and another site
    status, headers, page = fetched(link)
    assert status == 200 and "default-src 'none'" in headers["Content-Security-Policy"]
    assert not re.search(r"https?://", page)
    assert is_refused(f"{address}/") and is_refused(f"{link[:-2]}!/") and is_refused(link[:-2] + "/")
    for origin in ("http://elsewhere.invalid", "null", f"http://127.0.0.1:{lesson.port + 1}"):
        assert is_refused(link, Origin=origin)
    assert is_refused(link, Origin="http://elsewhere.invalid", Host="elsewhere.invalid")
    assert fetched(f"{link}%2e%2e/node.py")[0] == 404

    # Another teacher's name or critique, and what no link may do
    zelda, ben, cat = (PageSocket(each).ready() for each in links.values())
    run = ben.until(lambda: ben.runs)[0]["id"]
    [hers] = zelda.until(lambda: zelda.critiques)
    for kind, fields, why in (
        ("critique", {"run": run, "score": 1, "teacher": "zelda"}, "for its own teacher only"),
        ("retract", {"critique": hers}, "not a critique of yours"),
        ("send", {}, "an operator's link"),
        ("drive", {"forward": 1.0}, "not something that this page can ask for"),
        ("critique", {"run": run, "score": 2}, "from -1 to 1"),
        ("critique", {"run": run, "score": 1, "comment": "x" * 2001}, "at most 2000"),
        ("critique", {"run": run, "score": 1, "comment": "\ud800"}, "not a usable"),
        ("critique", {"run": new_id(), "score": 1, "made": 1.0}, "not in the record"),
    ):
        answer = ben.ask(kind, **fields)
        assert answer["result"] == "refused" and why in answer["text"], answer
    assert not graph.node.count_publishers("cmd_vel")
    assert len(ben.ask("plan", run=run)["plan"]["path"]) > 50
    id = ben.ask("critique", run=run, score=1, comment="mine")["id"]
    assert zelda.ask("critique", id=id, run=run, score=-1)["result"] == "refused"
    assert ben.ask("critique", id=run, run=run, score=-1)["result"] == "done"
    ben.until(lambda: len(ben.critiques) == 4)
    for restore in (False, False, True):
        assert ben.ask("retract", critique=f"web-{id}", restore=restore)["result"] == "done"
        ben.until(lambda restore=restore: ben.critiques[f"web-{id}"]["retracted"] != restore)
    assert [(each.teacher, each.score) for each in lesson.critiques()] == [("ben", 1), ("ben", -1)]
    for page, secrets in ((ben, "zelda|secret"), (cat, "(?i:zelda)|ben|mine|secret")):
        page.ask("plan", run=run)
        assert not re.search(f"{secrets}|reputation|weight", json.dumps(page.transcript))
    assert len(cat.critiques) == 1

    # Sizes and rates
    results = [cat.ask("retract", critique="none")["result"] for _ in range(55)]
    assert results[0] == "refused" and results[-1] == "later"
    assert "did not confirm the stop" in cat.ask("stop")["text"]
    for message, code in (("x" * 20_000, 1009), ("[]", 1007)):
        (page := PageSocket(links["cat"])).socket.send(message)
        assert closing_code(page) == code
    more = [PageSocket(links["cat"]) for _ in range(4)]
    assert closing_code(cat) != 4403

    # Links that are ended: by a new one, by a panel, and by setting their teacher aside
    renewed = graph.call(Invite, "ddl/invite", Invite.Request(teacher="Cat")).message
    assert graph.call(Invite, "ddl/invite", Invite.Request(teacher="ben", revoke=True)).success
    writer = RemoteWriter(graph)
    writer.append(SetAside(subject="teacher", name="zelda"))
    assert [closing_code(page) for page in (zelda, ben, more[-1])] == [4403] * 3
    writer.append(SetAside(subject="teacher", name="zelda", restore=True))
    assert all(map(is_refused, links.values())) and fetched(renewed)[0] == 200

    assert lesson.web.end() == 0 and "ERROR" not in lesson.web.output
    kept = b"".join(file.read_bytes() for file in (*tmp_path.iterdir(), *graph.folder.iterdir()))
    assert not any(each.split("/")[3].encode() in kept for each in (*links.values(), renewed))


def test_a_tap_counts_once_and_for_its_moment_though_the_node_was_killed(graph, tmp_path):
    lesson = Lesson(graph, tmp_path)
    link, began = lesson.link("ben"), time.time() - 5
    runs = graph.publisher(RunState, "ddl/run", LATCHED, subscribers=2)

    def beat():
        runs.publish(RunState(running=True, id="seventh", number=7, elapsed=time.time() - began))

    def joined():
        page = PageSocket(link)
        page.until(lambda: beat() or (page.state.get("ready") and page.state["running"] and page.reading))
        return page

    page = joined()
    seen = {"run": "seventh", "seen": page.reading["time"], "elapsed": page.reading["elapsed"]}
    taps = [{"id": new_id(), "made": began + 4, "score": 1, **seen}]
    assert page.ask("critique", **taps[0])["result"] == "done"
    taps.append({"id": new_id(), "made": time.time(), "score": -1, **seen})
    page.send("critique", **taps[1])
    lesson.web.end(signal.SIGKILL)
    taps.append({"id": new_id(), "made": time.time(), "score": -1, "advice": "slower", **seen})
    lesson.start_web()
    page = joined()
    assert [page.ask("critique", **tap)["result"] for tap in taps] == ["done"] * 3
    assert [(each.run, each.moment) for each in lesson.critiques()] == [
        ("seventh", pytest.approx(tap["made"] - began, abs=0.6)) for tap in taps
    ]
    assert (
        "before your stop arrived"
        in page.ask("stop", run=page.until(lambda: page.runs)[0]["id"], made=began)["text"]
    )


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_with_a_certificate_the_page_is_encrypted_and_a_second_node_on_its_port_is_refused(graph, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=robot -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-out", certificate, "-keyout", key], check=True)
    lesson = Lesson(graph, tmp_path, nodes=(), certificate=certificate, key=key)
    rival = graph.start("web", {"knowledge": lesson.file, "web.port": lesson.port})
    link, trusting = lesson.link("ben", is_operator=True), ssl.create_default_context(cafile=certificate)
    assert link.startswith("https://") and fetched(link, trusting)[0] == 200
    page = PageSocket(link, sslopt={"context": trusting})
    assert page.ask("critique", score=1)["result"] == "later"
    assert "too long to arrive" in page.ask("send", made=time.time() - 10)["text"]
    assert "no such place" in page.ask("send", place="moon")["text"]
    assert graph.finish(rival).returncode == 1 and "choose another with web_port" in rival.output
