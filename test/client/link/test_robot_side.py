import signal
import sys

from geometry_msgs.msg import Twist

HOLDING_A_KEY = """
from ddl_ros.ros.blocking_client import Client
from ddl_ros.runtime.settings.node_settings import parse_parameters
from ddl_ros.client.link.robot_side import RobotSide

with Client() as client:
    robot = RobotSide(client.node, parse_parameters({}), print)
    client.wait_for(lambda: robot._keys.get_subscription_count(), "the watchdog", 60)
    while True:
        robot.drive((0.2, 0.0, 0.0))
        client.executor.spin_once(timeout_sec=0.05)
"""


def test_a_panel_that_is_killed_with_a_key_held_does_not_leave_the_robot_moving(graph):
    heard = graph.listen(Twist, "cmd_vel")
    graph.start("watchdog")
    panel = graph.spawn([sys.executable, "-c", HOLDING_A_KEY])
    graph.wait_for(lambda: len(heard) > 20 and heard[-1].linear.x, "the key to drive the robot")

    panel.end(signal.SIGKILL)

    graph.wait_for(lambda: not heard[-1].linear.x, "zero")
