"""Time and memory of a bag import, beside what `rosbags` needs just to decode the same messages.

    python benchmarks/importing.py [--scans N] [--json]

Both sides open the bag, read the scan, command and odometry topics, and run in this process, in turns.
Import goes on to the finished demonstration; writing it to a knowledge file is timed on its own. Times are
the least processor time of several rounds. The public bags are included when DDL_PUBLIC_DATA names them.
"""

import argparse
import json
import math
import os
import sys
import time
import tracemalloc
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rosbags import rosbag1, rosbag2
from studies import print_table

from ddl_ros.bags.bag import find_files, open_bags
from ddl_ros.bags.importing import ImportOptions, read_demonstration
from ddl_ros.bags.transforms import typestore
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import Scan
from ddl_ros.store.knowledge_file import KnowledgeFile

sys.path.append(str(Path(__file__).parents[1] / "test"))
from bag_files import Link, Odometry, Twist, write_bag

ROUNDS = 9
CASES = {
    "sqlite3, 360 beams, odometry, offset lidar": ("sqlite3", 360, True, True),
    "MCAP, 1080 beams, odometry, offset lidar": ("mcap", 1080, True, True),
    "ROS 1, 720 beams, odometry, offset lidar": ("ros1", 720, True, True),
    "sqlite3, 360 beams, no odometry": ("sqlite3", 360, False, False),
    "sqlite3, 1080 beams, no odometry, offset lidar": ("sqlite3", 1080, False, True),
}


def generated(scans, beams, odometry, offset):
    """Scans and commands at 10 Hz, odometry at 30 Hz. A tenth of the beams have no return."""
    rng = np.random.default_rng(0)
    angles = np.linspace(-math.pi, math.pi, beams, endpoint=False)
    if offset:
        yield 0.0, "/tf_static", [Link("base_link", "laser", x=-0.06)]
    for tick in range(scans):
        now, command = tick / 10, (0.3, 0.0, 0.5 * math.sin(tick / 50))
        ranges = 3 + 2 * np.sin(3 * angles + tick / 40) + rng.normal(0, 0.01, beams)
        ranges[np.sin(5 * angles + tick / 90) > 0.95] = np.inf
        yield now, "/scan", Scan(ranges, -math.pi, math.tau / beams, 0.1, 12.0)
        yield now + 0.005, "/cmd_vel", Twist(command)
        for step in range(3 * odometry):
            yield now + 0.01 + step / 30, "/odom", Odometry(command)


def decode(path):
    """With the types compiled beforehand, and no metadata.yaml to parse."""
    file = next(file for file in path.iterdir() if file.suffix != ".yaml")
    ros1 = file.suffix == ".bag"
    deserialize = typestore(True).deserialize_ros1 if ros1 else typestore().deserialize_cdr
    with (rosbag1 if ros1 else rosbag2).Reader(file) as reader:
        wanted = [c for c in reader.connections if c.topic.strip("/") in ("scan", "cmd_vel", "odom")]
        for connection, _, data in reader.messages(wanted):
            deserialize(data, connection.msgtype)


def read(path):
    with ExitStack() as stack:
        (bag,) = open_bags(find_files([path])[0], stack)
        return read_demonstration(bag, ImportOptions("benchmark"))[0]


def store(demonstration):
    with TemporaryDirectory() as folder, KnowledgeFile(Path(folder, "k.ddl"), write=True) as file:
        file.append(demonstration)


def seconds(function, argument):
    start = time.process_time()
    function(argument)
    return time.process_time() - start


def compare(path):
    demonstration = read(path)
    rounds = [
        (seconds(decode, path), seconds(read, path), seconds(store, demonstration)) for _ in range(ROUNDS)
    ]
    theirs, ours, stored = (1e3 * min(column) for column in zip(*rounds, strict=True))
    return {"rosbags_ms": theirs, "import_ms": ours, "ratio": ours / theirs, "store_ms": stored}


def memory(path):
    tracemalloc.start()
    demonstration = read(path)
    reading = tracemalloc.get_traced_memory()[1]
    store(demonstration)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = sum(file.stat().st_size for file in path.iterdir())
    return {
        "bag_mb": size / 1e6,
        "reading_mb": reading / 1e6,
        "peak_mb": peak / 1e6,
        "views_mb": demonstration.views.nbytes / 1e6,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--scans", type=int, default=6000, help="in each generated bag")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    results = {"time": {}, "memory": {}}
    if public := os.environ.get("DDL_PUBLIC_DATA"):
        for path in sorted(Path(public, "bags").iterdir()):
            try:
                results["time"][path.name] = compare(path)
            except Refusal as refusal:
                print(f"{path.name} is refused: {str(refusal)[:60]}...", file=sys.stderr)
    for name, (storage, *shape) in CASES.items():
        with TemporaryDirectory() as folder:
            results["time"][name] = compare(
                write_bag(Path(folder, "bag"), generated(arguments.scans, *shape), storage)
            )
    for storage, scale, beams in (("mcap", 1, 360), ("mcap", 1, 3600), ("mcap", 4, 360), ("ros1", 4, 360)):
        with TemporaryDirectory() as folder:
            path = write_bag(
                Path(folder, "bag"), generated(scale * arguments.scans, beams, True, True), storage
            )
            results["memory"][f"{storage}, {scale * arguments.scans} scans of {beams} beams"] = memory(path)

    if arguments.json:
        print(json.dumps(results))
        return
    headers = {
        "time": ("`rosbags`, ms", "Import, ms", "Ratio (target 1.5)", "Writing, ms"),
        "memory": ("File, MB", "Peak while reading, MB", "Peak with writing, MB", "Views kept, MB"),
    }
    for title, table in results.items():
        rows = ([name, *(f"{value:.3g}" for value in row.values())] for name, row in table.items())
        print_table(f"Import: {title}", ("Bag", *headers[title]), rows)


if __name__ == "__main__":
    main()
