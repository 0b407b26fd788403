"""Send the robot to each place in turn, and do something there: python3 examples/errand.py kitchen lab dock

It needs only rclpy, and a running `ddl teach` or `ddl drive`. Ctrl-C stops the robot.
"""

import sys

import rclpy
from rclpy.action import ActionClient
from rclpy.signals import SignalHandlerOptions

from ddl_ros.action import Execute


def go(node, action, place):
    """Drive there, and give the result. One goal could also hold several places, `laps` and a `wait`."""
    accepted = action.send_goal_async(Execute.Goal(to=[place]))
    try:
        rclpy.spin_until_future_complete(node, accepted)
        outcome = accepted.result().get_result_async()
        rclpy.spin_until_future_complete(node, outcome)
    except KeyboardInterrupt:  # a goal outlives its sender, so it must be cancelled
        rclpy.spin_until_future_complete(node, accepted, timeout_sec=3)
        rclpy.spin_until_future_complete(node, accepted.result().cancel_goal_async(), timeout_sec=3)
        sys.exit("Stopped.")
    return outcome.result().result


def main(places):
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("errand")
    action = ActionClient(node, Execute, "ddl/execute")
    if not action.wait_for_server(timeout_sec=20):
        sys.exit("No executor answered. Is `ddl teach` or `ddl drive` running?")
    for place in places:
        result = go(node, action, place)
        if not result.reached_goal:
            sys.exit(f"Did not get to {place} ({result.ending}): {result.reason}.")
        print(f"At {place} after {result.duration:.0f} s.", flush=True)  # load or unload here


if __name__ == "__main__":
    main(rclpy.utilities.remove_ros_args()[1:])
