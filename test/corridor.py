"""A scenario that is driven in seconds, for tests that need the simulator's node."""

COURSE = """
walls:
  - [[0, 0], [7, 0], [7, 3.4], [0, 2.2], [0, 0]]
pillars:
  - {at: [3.5, 0.2], radius: 0.15}
"""
SCENARIO = """
map: course.yaml
start: [1, 1.1, 0]
goal: [5, 1.3]
jitter: {position: 0.03, yaw: 0.02}
teachers:
  - {name: bold, speed: 0.9, critic: partisan, route: [[3, 1.2]]}
  - {name: calm, speed: 0.3, critic: partisan, route: [[3, 1.2]]}
  - {name: spoiler, critic: saboteur}
"""


def corridor(folder, more=""):
    (folder / "course.yaml").write_text(COURSE)
    (folder / "corridor.yaml").write_text(SCENARIO + more)
    return folder / "corridor.yaml"
