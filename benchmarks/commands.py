"""How long each offline `ddl` command takes, on small knowledge files and on ones ten times as large.

Each is a process of its own, on a fresh copy of the file, timed from start to end.
"""

import argparse
import dataclasses
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from large_files import large_file, session_record
from studies import print_table

from ddl_ros.bags import mcap_format

SIZES = {
    "10 000 pairs": (10_000, 0),
    "100 000 pairs": (100_000, 0),
    "100 runs, 1 000 critiques": (4_000, 100),
    "1 000 runs, 10 000 critiques": (4_000, 1000),
}
LARGEST = 1_000_000  # pairs, at which only the commands that must be quick at any size are timed
QUICK = ["--help", "status"]
COMMANDS = [
    *QUICK,
    "enrol ana",
    "import bag",
    "report",
    "export --format csv",
    "export --format mcap",
    "fork new.ddl",
    "fork new.ddl --demonstrations-only",
    "fork new.ddl --method paper",
    "retract 5",
    "set-aside demonstration 1",
    "forget calm --yes",
]


def processor_time() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def seconds(command: str, file: Path, clock) -> float | None:
    """None if the command has nothing to work on there."""
    if command.startswith("retract") and "_0_critiques" in file.name:
        return None
    with TemporaryDirectory() as folder:
        if command.startswith("import"):
            mcap_format.write(dataclasses.replace(session_record()[0], id="new"), Path(folder, "bag"))
        copy = file if command in QUICK else shutil.copy(file, folder)
        os.sync()
        words, began = [sys.executable, "-m", "ddl_ros.ui", *command.split(), "--knowledge", copy], clock()
        subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return clock() - began


def cells(small: float | None, large: float | None) -> list[str]:
    return [f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"] if small and large else [""] * 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("only", nargs="*", metavar="COMMAND", help="such as 'report' (default: all)")
    parser.add_argument("--busy", action="store_true", help="give processor time, as on a busy machine")
    options = parser.parse_args()
    clock = processor_time if options.busy else time.perf_counter
    chosen = [command for command in COMMANDS if not options.only or command.split()[0] in options.only]
    with TemporaryDirectory() as folder:
        files = [large_file(Path(folder), *size) for size in SIZES.values()]
        times = ([seconds(command, file, clock) for file in files] for command in chosen)
        rows = (
            [f"`ddl {name}`", *cells(*each[:2]), *cells(*each[2:])]
            for name, each in zip(chosen, times, strict=True)
        )
        names = [*SIZES]
        print_table("Seconds for each command", ("Command", *names[:2], "Ratio", *names[2:], "Ratio"), rows)
        if quick := [command for command in chosen if command in QUICK]:
            file = large_file(Path(folder), LARGEST)
            figures = (f"`ddl {command}` {seconds(command, file, clock):.2f} s" for command in quick)
            print(f"At {LARGEST:_} pairs: {', '.join(figures)}.".replace("_", " "))


if __name__ == "__main__":
    main()
