"""Takes the README's picture of the page: real Chromium and the real nodes, taught by scripted teachers."""

import argparse
import dataclasses
import io
from pathlib import Path

from quiet_graph import quiet_graph  # puts test/ on the path

# isort: split
from page_socket import free_port
from phone_user import SIDEWAYS, UPRIGHT, PhoneUser, open_browser
from PIL import Image, ImageOps

from ddl_ros.data.entries import Enrolment
from ddl_ros.runtime.invitations import Invitations
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import settings_of, show
from ddl_ros.store.knowledge_file import KnowledgeFile

SHOWN = ("run", "stretch", "said")
GAP = 48  # px


def taught(path: Path) -> Path:
    scenario = load_scenario("school_run")
    with KnowledgeFile(path, settings_of(scenario), write=True) as file:
        for shown in show(scenario, 0):
            file.append(dataclasses.replace(shown.demonstration, from_place="hall", to_place="classroom"))
        file.append(Enrolment(teacher="ana"))
    return path


def screens(graph, browser):
    """Yields the name of each screen of a session while it is showing, with its phone."""
    file = taught(graph.folder / "school.ddl")
    options = ("sim:=builtin", "web:=local", f"web_port:={free_port()}", f"domain:={graph.domain}")
    (patient := graph.folder / "patient.yaml").write_text(
        "/**:\n  ros__parameters:\n    timeouts: {scan: 10, link: 10, executor: 10, clock: 30}\n"
    )
    teach = graph.ddl("teach", *options, f"params_file:={patient}", "--knowledge", file)
    for words in ("[web] The page is at", "Ready to drive"):
        graph.wait_for_output(teach, words)
    invitations = Invitations(file)
    ana = PhoneUser(
        browser, graph.wait_for, invitations.address + invitations.invite("ana", is_operator=True)
    )
    ana.reads("Waiting for the first run")
    yield "welcome", ana
    ana.touch("#tab-send")
    ana.choose("#places", "classroom")
    yield "send", ana
    ana.touch("#go")
    for share, button in ((0.2, "#good"), (0.45, "[data-advice=slower]")):
        ana.until(lambda share=share: ana.script("return progress.value") > share, "the robot to get on")
        ana.touch(button)
    ana.reads("✓ Slower")
    yield "run", ana
    ana.wifi.lost = {"up", "down"}
    ana.reads("Cut off")
    ana.touch("#bad")
    yield "cut_off", ana
    ana.wifi.lost = set()
    ana.until(lambda: "Drag along the blue path" in ana.words(), "the run to end")
    yield "path", ana
    ana.touch("#from", (0.05, 0.5), (0.3, 0.5), (0.55, 0.5))
    ana.touch("#to", (0.95, 0.5), (0.9, 0.5), (0.75, 0.5))
    yield "stretch", ana
    ana.type("#comment", "Too close to the door")
    ana.touch("[data-advice=room]")
    ana.reads("✓ More room")
    ana.touch("#tab-mine")
    ana.reads("Too close to the door")
    yield "said", ana
    invitations.revoke("ana")
    ana.reads("ended")
    yield "ended", ana


def side_by_side(pictures: list[Image.Image]) -> Image.Image:
    framed = [ImageOps.expand(picture, 4, "#52606d") for picture in pictures]
    width, height = framed[0].size
    sheet = Image.new("RGB", (len(framed) * (width + GAP) - GAP, height), "white")
    for at, picture in enumerate(framed):
        sheet.paste(picture, (at * (width + GAP), 0))
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs/images/phones.png")
    parser.add_argument("--all", type=Path, metavar="FOLDER", help="for every screen, upright and sideways")
    options, upright = parser.parse_args(), {}
    with quiet_graph() as graph, open_browser() as browser:
        graph.patience = 300
        for name, user in screens(graph, browser):
            for size in (SIDEWAYS, UPRIGHT) if options.all else (UPRIGHT,):
                user.turn(size, sharpness=2)
                graph.pause(0.3)
                upright[name] = Image.open(io.BytesIO(user.browser.get_screenshot_as_png())).convert("RGB")
                if options.all:
                    upright[name].save(options.all / f"{name}_{size[0]}.png")
    sheet = side_by_side([upright[name] for name in SHOWN])
    sheet = sheet.resize((sheet.width * 2 // 3, sheet.height * 2 // 3), Image.LANCZOS)
    sheet.quantize(256, Image.MEDIANCUT, dither=Image.NONE).save(options.output, optimize=True)
    print(f"Wrote {options.output}.")


if __name__ == "__main__":
    main()
