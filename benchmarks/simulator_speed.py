"""Prints the processor time of one simulator step with its scan, along a scenario's slowest demonstration."""

import argparse
import statistics
import time

import numpy as np

from ddl_ros.sim.demonstration import demonstrate
from ddl_ros.sim.scenario import load_scenario, shipped_scenarios


def microseconds_a_step(name: str) -> float:
    scenario = load_scenario(name)
    slowest = min(scenario.demonstrators, key=lambda teacher: teacher.speed)
    commands = [tick.command for tick in demonstrate(scenario, slowest, np.random.default_rng(0)).ticks]
    period, seconds = 1 / scenario.robot.lidar.rate, []
    for _ in range(15):
        simulator = scenario.simulator(np.random.default_rng(0))
        began = time.thread_time()
        for command in commands:
            simulator.scan()
            simulator.step(command, period)
        seconds.append(time.thread_time() - began)
    return statistics.median(seconds) / len(commands) * 1e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(shipped_scenarios()), help="files or names")
    for name in parser.parse_args().scenarios:
        print(f"{microseconds_a_step(name):5.1f} microseconds a step  {name}")
