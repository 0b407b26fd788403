"""What waits in a lidar's queue while its node is idle or busy."""

import time
from array import array

import pytest
from sensor_msgs.msg import LaserScan

from ddl_ros.ros.topics.backlog import Backlog
from ddl_ros.ros.topics.sensors import LidarTopic
from ddl_ros.runtime.settings.topic_settings import Topics


class Listener:
    """Each scan is known by its range."""

    def __init__(self, graph, depth):
        self.heard = []
        self.lidar = LidarTopic(graph.node, Topics(), lambda scan: self.heard.append(scan.ranges[0]), depth)
        self._publisher = graph.publisher(LaserScan, "scan")

    def queue(self, *distances):
        for distance in distances:
            ranges = array("f", [distance] * 360)
            self._publisher.publish(LaserScan(angle_increment=0.0174, range_max=99.0, ranges=ranges))
        time.sleep(0.2)  # without spinning, as a busy node would not


@pytest.mark.parametrize(("depth", "expected"), [(1, [5]), (10, [1, 2, 3, 4, 5])])
def test_of_the_scans_that_wait_a_driver_gets_the_newest_and_a_recorder_all(graph, depth, expected):
    listener = Listener(graph, depth)
    listener.queue(1, 2, 3, 4, 5)
    graph.wait_for(lambda: 5 in listener.heard, "the last scan")
    assert listener.heard == expected


@pytest.mark.parametrize("depth", [1, 10])
def test_scans_from_before_they_were_wanted_are_never_heard(graph, depth):
    listener, cleared = Listener(graph, depth), []
    listener.lidar.wanted = False
    listener.queue(1, 2, 3)
    graph.pause(0.1)
    listener.lidar.wanted = True
    listener.lidar.catch_up(lambda: cleared.append(True))
    graph.wait_for(lambda: cleared, "the queue to empty")
    listener.queue(4)
    assert graph.wait_for(lambda: listener.heard, "a scan") == [4]


def test_a_flood_does_not_put_the_callback_off_for_ever(graph):
    backlog, cleared, heard = Backlog(graph.node, 5), [], []

    def echo(scan):
        backlog.heard()
        heard.append(scan)
        publisher.publish(scan)

    graph.node.create_subscription(LaserScan, "flood", echo, 5)
    publisher = graph.publisher(LaserScan, "flood")
    for _ in range(5):
        publisher.publish(LaserScan())
    graph.wait_for(lambda: heard, "the flood")
    backlog.when_cleared(lambda: cleared.append(len(heard)))
    assert 5 <= graph.wait_for(lambda: cleared, "the callback")[0] <= 8
