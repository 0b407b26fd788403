"""Measures teaching in Gazebo, with the scripted teachers of `ddl tour`.

    python benchmarks/gazebo_session.py session    a whole session there, before and after critique
    python benchmarks/gazebo_session.py transfer   taught in the built-in simulator, then driven in Gazebo

It takes the Gazebo of `make gazebo`, with the tests' relay, or else the machine's own with ros_gz_bridge.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from gazebo_setup import bridge_setting, gazebo_environment

from ddl_ros.bringup.domain_isolation import spare_domain
from ddl_ros.bringup.plan import plan
from ddl_ros.bringup.process_launcher import Launched
from ddl_ros.ros.blocking_client import Client
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.ui.tour.narration import LOCKSTEP, teach, trials
from ddl_ros.ui.tour.scripted_teachers import TELEOP_TOPIC, Classroom

# A busy machine may slow the robot's reactions, but is not to end its runs.
PATIENT = {key: value for key, value in LOCKSTEP.items() if not key.startswith("simulator.")}


@contextlib.contextmanager
def in_gazebo(mode, file, options):
    """A classroom on the nodes of `ddl teach` or `ddl drive`. Afterwards, says what pace Gazebo kept."""
    parameters = {
        **PATIENT,
        "gazebo.bridge": bridge_setting(),
        "gazebo.pace": options.pace,
        "simulator.seed": options.seed,
    }
    (settings := file.with_suffix(".yaml")).write_text(json.dumps({"/**": {"ros__parameters": parameters}}))
    with spare_domain() as domain, file.with_suffix(".gazebo.log").open("wb") as log:
        given = {"sim": "gazebo", "gui": "false", "scenario": options.scenario, "teleop": TELEOP_TOPIC}
        given |= {"knowledge": str(file), "params_file": str(settings), "domain": str(domain)}
        planned = plan(mode, given)
        os.environ.update(planned.environment)
        with Launched(planned, log), Client(patience=150) as client:
            classroom = Classroom(client, load_scenario(options.scenario))
            ready = classroom.is_ready if mode == "teach" else classroom.can_watch
            client.wait_for(ready, f"the nodes, whose own words are in {log.name}")
            began, first = time.monotonic(), classroom.time
            yield client, classroom
            wall, simulated = time.monotonic() - began, classroom.time - first
            print(f"\nGazebo simulated {simulated:.0f} s in {wall:.0f} s.")


def session(folder, options):
    with in_gazebo("teach", folder / "gazebo.ddl", options) as (client, classroom):
        teach(client, classroom, load_scenario(options.scenario), options)


def transfer(folder, options):
    file = folder / "builtin.ddl"
    counts = [f"--{name}={getattr(options, name)}" for name in ("demonstrations", "runs", "trials", "seed")]
    tour = [sys.executable, "-m", "ddl_ros.ui", "tour", options.scenario, f"--knowledge={file}", *counts]
    subprocess.run(tour, check=True)
    print("\nThe same knowledge drives in Gazebo.")
    with in_gazebo("drive", file, options) as (_, classroom):
        print(f"Gazebo  {trials(classroom, options.trials)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measurement", choices=("session", "transfer"))
    parser.add_argument("--scenario", default="school_run")
    parser.add_argument("--demonstrations", type=int, default=2, help="from each teacher")
    parser.add_argument("--runs", type=int, default=12, help="that are critiqued")
    parser.add_argument("--trials", type=int, default=5, help="runs before and after")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pace", type=float, default=2.0, help="the most simulated seconds in a real one")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new one, for knowledge and logs")
    options = parser.parse_args()
    os.environ.update(gazebo_environment())
    with tempfile.TemporaryDirectory() as scratch:
        if options.keep:
            options.keep.mkdir()
        {"session": session, "transfer": transfer}[options.measurement](
            options.keep or Path(scratch), options
        )


if __name__ == "__main__":
    main()
