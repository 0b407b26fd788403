import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.schema import changed, declarations, flatten, parse
from ddl_ros.yaml_file import read_yaml


def test_nested_and_dotted_keys_mean_the_same():
    nested = parse(Settings, {"robot": {"radius": 0.3, "mount": {"yaw": 1}}})

    assert nested == parse(Settings, {"robot.radius": 0.3, "robot": {"mount.yaw": 1}})
    assert (nested.robot.radius, nested.robot.mount.yaw) == (0.3, 1.0)


def test_a_robot_model_sets_defaults_that_other_keys_override():
    robot = parse(Settings, {"robot": {"model": "turtlebot3_burger", "lidar": {"beams": 200}}}).robot

    assert (robot.max_speed, robot.lidar.range_max, robot.lidar.beams) == (0.22, 3.5, 200)


def test_a_number_that_yaml_read_as_text_is_a_number():
    assert parse(Settings, {"guard.margin": "5e-2"}).guard.margin == 0.05


@pytest.mark.parametrize(
    ("given_", "message"),
    [
        ({"guard": {"margn": 0.1}}, "'guard.margn' is not a known key; did you mean 'margin'"),
        ({"robot.mount.x": 9}, "'robot.mount.x' must be from -3 to 3 m, not 9"),
        ({"guard.margin": float("nan")}, "'guard.margin' must be a number"),
        ({"guard.margin": True}, "'guard.margin' must be a number"),
        ({"guard.enabled": "maybe"}, "'guard.enabled' must be true or false"),
        ({"perception.sectors": 7}, "'perception.sectors' must divide 360"),
        ({"aspects": ["contacts", "speed"]}, r"'aspects\[1\]' cannot be 'speed'; choose from contacts"),
        ({"robot.footprint": [0.1, 0.1]}, "'robot.footprint' needs an x and a y"),
        ({"guard": 3}, "'guard' must be a group of keys"),
    ],
)
def test_a_bad_setting_is_refused_by_its_full_name(given_, message):
    with pytest.raises(Refusal, match=message):
        parse(Settings, given_)


def test_every_setting_says_what_it_means():
    assert [name for name, _, _, declared in declarations(Settings()) if len(declared.meaning) < 10] == []


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.sampled_from(sorted(flatten(Settings()))), VALUES)
def test_any_value_is_either_refused_by_name_or_survives_being_written_out(name, value):
    try:
        accepted = changed(Settings(), {name: value})
    except Refusal as refusal:
        assert name in str(refusal)
    else:
        assert parse(Settings, flatten(accepted)) == accepted


NUMBERS = [
    (name, kind, declared) for name, kind, _, declared in declarations(Settings()) if kind in (int, float)
]


def within_limits(kind, declared):
    return (st.integers if kind is int else st.floats)(kind(declared.low), kind(declared.high))


CHOSEN = st.fixed_dictionaries(
    {},
    optional={name: within_limits(*rest) for name, *rest in NUMBERS if name != "perception.sectors"},
)


@settings(max_examples=40)
@given(CHOSEN)
def test_settings_within_their_limits_come_back_from_a_yaml_file_or_are_refused_by_name(
    tmp_path_factory, chosen
):
    file = tmp_path_factory.mktemp("settings") / "settings.yaml"
    file.write_text("".join(f"{name}: {value!r}\n" for name, value in chosen.items()))
    try:
        read = flatten(parse(Settings, read_yaml(file)))
    except Refusal as refusal:
        assert refusal.key in flatten(Settings())
    else:
        assert read == {**flatten(Settings()), **chosen}


@pytest.mark.parametrize(("name", "kind", "declared"), NUMBERS, ids=[name for name, *_ in NUMBERS])
def test_every_number_has_limits_and_is_refused_just_beyond_them(name, kind, declared):
    for limit, side in ((declared.low, -1), (declared.high, 1)):
        assert math.isfinite(limit)
        with pytest.raises(Refusal, match=f"'{name}' must be from"):
            parse(Settings, {name: limit + side if kind is int else math.nextafter(limit, side * math.inf)})
