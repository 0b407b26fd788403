import pytest
from bag_files import Link, ros_message

from ddl_ros.perception.tf_odometry import TfOdometry

FLEET = [Link("a/odom", "a/base_link", x=1), Link("b/odom", "b/base_link", x=2)]


@pytest.mark.parametrize(
    ("namespace", "links", "found"),
    [
        ("/", [Link("map", "odom", x=5), Link("/odom", "/base_link", x=1), Link("base_link", "wheel")], [1]),
        ("/b", FLEET, [2]),
        ("/c", FLEET, []),
        ("/", FLEET, []),
        ("/", FLEET[:1], [1]),
        ("/", [Link("base_footprint", "base_link"), Link("map", "base_footprint")], []),
    ],
)
def test_only_this_robots_link_from_odometry_to_base_is_followed(namespace, links, found):
    poses = TfOdometry(namespace).poses(ros_message(links).transforms)
    assert [pose[0] for pose, _ in poses] == found
