import math

import numpy as np
import pytest
from bag_files import Framed, Link, Raw, Twist, assert_same_pairs, drive, room, write_bag

from ddl_ros.errors import Refusal
from ddl_ros.perception.view import BIN, Scan
from ddl_ros.robot.model import Mount, Robot
from ddl_ros.ros.topics.cmd_vel_echo_filter import MARK

BACKWARDS = [Link("base_link", "laser", quaternion=(0, 0, 1, 0))]
ACKERMANN = (0.0, "/drive", Raw("ackermann_msgs/msg/AckermannDriveStamped", bytes(40)))


@pytest.fixture
def bag(tmp_path):
    def write(*streams, **options):
        messages = sorted((message for stream in streams for message in stream), key=lambda m: m[0])
        return write_bag(tmp_path / f"bag{len(list(tmp_path.iterdir()))}", messages, **options)

    return write


def only(topic, messages):
    return [message for message in messages if message[1] == topic]


def test_each_scan_gets_the_command_that_answered_it(bag, read):
    demonstration = read(bag(drive()), teacher=" Ana", environment="gazebo")
    np.testing.assert_allclose(
        demonstration.commands, [(0.3, 0, tick / 100) for tick in range(30)], rtol=1e-6
    )
    np.testing.assert_allclose(demonstration.views[:, 180], 2 + np.sin(demonstration.times), atol=2e-3)
    assert (demonstration.teacher, demonstration.environment, demonstration.source) == (
        "ana",
        "gazebo",
        "bag0",
    )


@pytest.mark.parametrize("variant", [{"stamped": True}, {"prefix": ""}, {"prefix": "/fleet/tb/"}])
def test_stamped_commands_and_other_topic_names_give_the_same_pairs(bag, read, variant):
    assert_same_pairs(read(bag(drive(**variant))), read(bag(drive())))


@pytest.mark.parametrize("storage", ["sqlite3", "ros1"])
@pytest.mark.parametrize("topic", ["/tf_static", "tf_static", "/tb/tf_static", "/tf"])
def test_the_mounting_comes_from_tf_even_if_that_arrives_after_the_first_scan(bag, read, topic, storage):
    expected = read(bag(drive()), robot=Robot(mount=Mount(yaw=math.pi)))
    found = read(bag(drive(), [(1.0, topic, BACKWARDS)], storage=storage), robot=Robot(mount=Mount(yaw=1)))
    assert_same_pairs(found, expected)
    np.testing.assert_array_equal(found.views, np.roll(read(bag(drive())).views, 180, axis=1))


def test_with_two_robots_the_choice_is_the_users_and_the_rest_follows_it(bag, read):
    ahead = [(0.0, "/a/tf_static", BACKWARDS), (0.1, "/b/tf_static", [Link("base_link", "laser")])]
    path = bag(drive(prefix="/a/", speed=0.1), drive(prefix="/b/"), ahead)
    with pytest.raises(Refusal, match="/a/scan, /b/scan; choose one with --scan"):
        read(path)
    assert_same_pairs(read(path, scan="b/scan"), read(bag(drive())))
    assert_same_pairs(read(path, cmd_vel="/b/cmd_vel"), read(bag(drive())))
    with pytest.raises(Refusal, match=r"--scan: the bag holds no scan messages on /c/scan; .* /a/scan"):
        read(path, scan="/c/scan")


def test_another_robots_odometry_is_not_used(bag, read):
    path = bag(drive(prefix="/a/", odometry=False), drive(prefix="/b/"))
    assert read(path, scan="/a/scan").velocities is None


def test_odometry_can_be_left_out(bag, read):
    assert read(bag(drive()), odom="none").velocities is None


def test_the_id_follows_the_messages_and_not_the_options(bag, read):
    first = read(bag(drive())).id
    assert read(bag(drive()), teacher="ben", robot=Robot(max_speed=0.1), odom="none").id == first
    assert len({first, read(bag(drive(speed=0.2))).id, read(bag(drive(4))).id}) == 3


def test_messages_cut_short_are_counted(bag, read_all):
    kinds = {"/scan": "sensor_msgs/msg/LaserScan", "/cmd_vel": "geometry_msgs/msg/Twist"}
    broken = [(time, topic, Raw(kind, b"\0\1\0\0\1")) for topic, kind in kinds.items() for time in (-1, 1.05)]
    ((demonstration, summary),) = read_all(bag(drive(), broken))
    assert summary.dropped == {"malformed (cut short)": 2, "the command was not finite": 1}
    assert len(demonstration) == 29


def test_the_policys_own_driving_is_left_out(bag, read_all):
    def heartbeat(start, end):
        return [
            (t / 10, "/ddl/run", Raw("ddl_ros/msg/RunState", bytes([0, 1, 0, 0, t < end])))
            for t in range(start, end + 1)
        ]

    ((demonstration, summary),) = read_all(bag(drive(6), heartbeat(30, 60)))
    assert (len(demonstration), summary.dropped) == (28, {"the policy was driving": 32})
    with pytest.raises(Refusal, match="30 dropped: the policy was driving"):
        read_all(bag(drive(), heartbeat(0, 30)))


@pytest.mark.parametrize(
    ("streams", "cause"),
    [
        ([], "the bag holds no messages"),
        ([only("/cmd_vel", drive())], r"no sensor_msgs/LaserScan .* found: /cmd_vel \(geometry_msgs/Twist\)"),
        ([only("/scan", drive())], "no Twist or TwistStamped commands; topics found: /scan"),
        ([only("/scan", drive()), [(0, "/cmd_vel", Twist((0, 0, 0)))]], "never moved.* found: /cmd_vel"),
        ([only("/scan", drive()), [ACKERMANN]], "/drive are Ackermann steering.* found: /drive"),
        ([only("/scan", drive()), [ACKERMANN, (0, "/vesc/speed", Twist((1, 0, 0)))]], "Ackermann steering"),
    ],
)
def test_a_bag_that_cannot_teach_is_refused_with_the_cause_and_its_topics(bag, read, streams, cause):
    with pytest.raises(Refusal, match=cause):
        read(bag(*streams))


def half(distance):
    return Scan(np.full(180, distance), -math.pi / 2, BIN, 0.1, 10.0)


@pytest.mark.parametrize("topics", [("/scan", "/scan"), ("/front", "/rear")])
def test_a_front_and_a_rear_lidar_give_one_view_each_by_its_own_mounting(bag, read, topics):
    links = [Link("base_link", "front", x=0.25), Link("base_link", "rear", x=-0.5, quaternion=(0, 0, 1, 0))]
    front = [(tick / 10, topics[0], Framed("front", half(2))) for tick in range(30)]
    rear = [(tick / 10 - 0.03, topics[1], Framed("rear", half(3))) for tick in range(30)]
    path = bag(front, rear, only("/cmd_vel", drive()), [(0, "/tf_static", links)])
    demonstration = read(path, scan=",".join(topics))
    assert demonstration.coverage.count == 360 and len(demonstration) >= 28
    np.testing.assert_allclose(demonstration.views[:, [180, 0]], [(2.25, 3.5)] * len(demonstration))


def test_two_lidars_that_tf_does_not_place_are_refused_by_name(bag, read):
    rear = [(tick / 10 + 0.05, "/scan", Framed("rear", room(tick / 10 + 2))) for tick in range(30)]
    with pytest.raises(Refusal, match="several lidars, and TF does not link"):
        read(bag(drive(), rear))


def test_segments_are_joined_under_the_robots_mounting_where_tf_has_none(bag, read):
    segments = [
        (
            tick / 10 + part / 120,
            "/scan",
            Scan(np.full(30, 1.0 + part), (30 * part - 135) * BIN, BIN, 0.1, 20.0),
        )
        for tick in range(30)
        for part in range(9)
    ]
    demonstration = read(bag(segments, only("/cmd_vel", drive())), robot=Robot(mount=Mount(yaw=math.pi / 2)))
    assert str(demonstration.coverage).startswith("-45 to 224 degrees") and len(demonstration) >= 28
    assert (np.roll(demonstration.views, -135, axis=1)[:, :270] == np.repeat(np.arange(1, 10), 30)).all()


@pytest.mark.parametrize("storage", ["sqlite3", "ros1"])
def test_odometry_that_is_only_on_tf_is_used(bag, read, storage):
    links = [
        (tick / 20, "/tf", [Link("map", "odom", x=tick), Link("odom", "base_footprint", x=0.01 * tick)])
        for tick in range(-4, 60)
    ]
    path = bag(drive(odometry=False), links, storage=storage)
    np.testing.assert_allclose(read(path).velocities, [(0.2, 0, 0)] * 30, atol=1e-4)
    assert read(path, odom="none").velocities is None


def test_a_bag_without_commands_teaches_what_odometry_shows(bag, read):
    demonstration = read(bag(only("/scan", drive()), only("/odom", drive())))
    np.testing.assert_allclose(demonstration.commands[:, 0], [0.3] * 29)


def test_without_odometry_the_command_topic_that_moves_is_taken(bag, read):
    remote = [(time, "/cmd_vel_rc100", twist) for time, _, twist in only("/cmd_vel", drive())]
    idle = [(time, "/cmd_vel", Twist((0, 0, 0))) for time, _, _ in remote]
    assert_same_pairs(read(bag(only("/scan", drive()), remote, idle)), read(bag(drive(odometry=False))))


def test_a_run_is_recognised_wherever_its_message_has_the_flag(bag, read):
    def state(running):
        data = bytes([0, 1, 0, 0, not running, running])
        return Raw("ddl_ros/msg/RunState", data, "bool evaluation\nbool running")

    assert len(read(bag(drive(6), [(t / 10, "/ddl/run", state(t >= 30)) for t in range(60)]))) == 28


@pytest.mark.parametrize("stamped", [False, True])
def test_the_policys_driving_is_left_out_of_a_bag_without_its_heartbeat(bag, read_all, stamped):
    messages = drive(6, stamped=stamped)
    for _, _, twist in only("/cmd_vel", messages)[20:40]:
        twist.unused = MARK
    ((_, summary),) = read_all(bag(messages))
    assert (summary.pairs, summary.dropped) == (37, {"the policy was driving": 23})
