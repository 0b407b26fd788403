from types import SimpleNamespace as Message

from ddl_ros.ros.topics.bumper_types import Touch

BOOL, GAZEBO = "std_msgs/msg/Bool", "ros_gz_interfaces/msg/Contacts"


def test_a_bumper_that_reports_changes_stays_pressed_and_a_tap_between_scans_counts_once():
    touch = Touch()
    touch.heard(BOOL, Message(data=True), 0)
    assert touch.take(0.1) and touch.take(9)
    touch.heard(BOOL, Message(data=False), 10)
    assert not touch.take(10)
    touch.heard(BOOL, Message(data=True), 11)
    touch.heard(BOOL, Message(data=False), 11)
    assert [touch.take(11.1), touch.take(11.2)] == [True, False]


def test_a_contact_sensor_that_never_says_it_is_over_lapses():
    touch = Touch()
    touch.heard(GAZEBO, Message(contacts=["wall"]), 5)
    assert [touch.take(5.1), touch.take(5.2), touch.take(5.3), touch.take(0)] == [True, True, False, False]


def test_of_a_create_3s_hazards_only_a_bump_is_a_contact():
    touch = Touch()
    for hazard, touching in ((0, False), (1, True), (2, False)):
        touch.heard(
            "irobot_create_msgs/msg/HazardDetectionVector", Message(detections=[Message(type=hazard)]), 0
        )
        assert touch.take(0) == touching


def test_a_kobuki_touches_until_the_last_of_its_bumpers_is_released():
    touch, touching = Touch(), []
    for bumper, state in ((0, 1), (1, 1), (0, 0), (1, 0)):
        touch.heard("kobuki_ros_interfaces/msg/BumperEvent", Message(bumper=bumper, state=state), 0)
        touching.append(touch.take(0))
    assert touching == [True, True, True, False]
