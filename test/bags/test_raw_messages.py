import numpy as np
import pytest
from bag_files import Odometry, Twist, room, ros_message

from ddl_ros.bags.raw_messages import CDR, ROS1
from ddl_ros.bags.transforms import typestore

VELOCITY = (0.1, -0.2, 0.3)


@pytest.mark.parametrize("frame", ["", *("laser_frame"[:length] for length in range(1, 9)), "läser"])
@pytest.mark.parametrize("wire", [ROS1, *CDR], ids=["ros1", "big-endian", "little-endian"])
def test_the_fields_are_those_that_rosbags_serialized(wire, frame):
    def serialized(message):
        built = ros_message(message, 12_500_000_000, frame, ros1=wire is ROS1)
        if wire is ROS1:
            return bytes(typestore(True).serialize_ros1(built, built.__msgtype__))
        return bytes(typestore().serialize_cdr(built, built.__msgtype__, little_endian=wire is CDR[1]))

    scan, *header = wire.scan(serialized(room(0)))
    np.testing.assert_allclose(scan.ranges, room(0).ranges, rtol=1e-6)
    assert (scan.angle_increment, scan.range_min, scan.range_max) == pytest.approx((np.pi / 45, 0.1, 10))
    assert header == [12.5, frame]
    assert wire.twist(serialized(Twist(VELOCITY))) == VELOCITY
    assert wire.twist_stamped(serialized(Twist(VELOCITY, stamped=True))) == (VELOCITY, 12.5)
    assert wire.odometry(serialized(Odometry(VELOCITY))) == (VELOCITY, (0, 0, 0), 12.5)
    assert wire.odometry(serialized(Odometry((0, 0, 0), (1, 2, 3))))[1] == pytest.approx((1, 2, 3))
