import os
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from ddl_ros.errors import Refusal
from ddl_ros.sim.world.map_files import load_map

KEYS = {"resolution": 0.1, "origin": [1, 2, 0.5], "negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
SHADES = np.array([[0, 89, 90, 100, 205, 206, 255]], np.uint8)


def load(tmp_path, pixels, name="map.png", **keys):
    if isinstance(pixels, bytes):
        (tmp_path / name).write_bytes(pixels)
    else:
        (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(tmp_path / name)
    keys = {key: value for key, value in {"image": name, **KEYS, **keys}.items() if value is not None}
    (tmp_path / "map.yaml").write_text(yaml.safe_dump(keys))
    return load_map(tmp_path / "map.yaml")


@pytest.mark.parametrize(
    ("keys", "occupancy"),
    [
        ({}, [100, 100, -1, -1, -1, 0, 0]),
        ({"free_thresh": 0.25}, [100, 100, -1, -1, 0, 0, 0]),
        ({"negate": 1}, [0, -1, -1, -1, 100, 100, 100]),
        ({"negate": True}, [0, -1, -1, -1, 100, 100, 100]),
        ({"mode": "Scale"}, [100, 100, 99, 91, 0, 0, 0]),
        ({"mode": "raw", "negate": 1}, [0, 89, 90, 100, -1, -1, -1]),
        ({"occupied_thresh": 1, "free_thresh": 0}, [100, -1, -1, -1, -1, -1, 0]),
    ],
)
def test_shades_become_the_occupancy_that_the_map_server_gives(tmp_path, keys, occupancy):
    assert load(tmp_path, SHADES, **keys).occupancy.tolist() == [occupancy]


@pytest.mark.parametrize(
    ("pixels", "name"),
    [
        (SHADES, "map.pgm"),
        (SHADES, "map.bmp"),
        (np.dstack([SHADES] * 3), "map.png"),
        (Image.fromarray(SHADES).convert("P"), "map.png"),
        (SHADES.astype(np.uint16) * 257, "map.png"),
        (b"P5 7 1 65535\n" + (SHADES.astype(int) * 257).astype(">u2").tobytes(), "map.pgm"),
    ],
    ids=["pgm", "bmp", "colour", "palette", "deep png", "deep pgm"],
)
def test_the_image_format_makes_no_difference(tmp_path, pixels, name):
    assert load(tmp_path, pixels, name).occupancy.tolist() == [[100, 100, -1, -1, -1, 0, 0]]


@pytest.mark.parametrize(
    ("mode", "occupancy"), [("trinary", [100, -1]), ("scale", [100, -1]), ("raw", [0, 0])]
)
def test_a_pixel_that_is_not_opaque_is_unknown_unless_the_map_is_raw(tmp_path, mode, occupancy):
    pixels = np.array([[[0, 255], [0, 254]]], np.uint8)
    assert load(tmp_path, pixels, mode=mode).occupancy.tolist() == [occupancy]


def test_the_bottom_row_of_the_image_lies_at_the_origin(tmp_path):
    grid = load(tmp_path, np.array([[255], [0]], np.uint8))
    assert (grid.occupancy.tolist(), grid.resolution, grid.origin) == ([[100], [0]], 0.1, (1, 2, 0.5))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"resolutoin": 0.1}, "did you mean 'resolution'"),
        ({"resolution": 0}, "'resolution' must be from"),
        ({"origin": [0, 0]}, "'origin' must have 3 items"),
        ({"negate": None}, "'negate' is missing"),
        ({"image": None}, "'image' is missing"),
        ({"free_thresh": 0.7}, "'free_thresh' must not be above"),
        ({"mode": "binary"}, "'mode' cannot be 'binary'"),
        ({"image": "absent.pgm"}, "absent.pgm, but there is no such file"),
    ],
)
def test_a_faulty_map_is_refused_by_key(tmp_path, keys, words):
    with pytest.raises(Refusal, match=f"map.yaml: .*{words}"):
        load(tmp_path, SHADES, **keys)


@pytest.mark.parametrize("content", [b"not a picture", b"P5 70 10 255\nshort", b"P5 8000 8000 255\n"])
def test_a_broken_or_oversize_image_is_refused_by_name(tmp_path, content):
    with pytest.raises(Refusal, match=r"cannot read the map image .*map\.pgm"):
        load(tmp_path, content, "map.pgm")


@pytest.mark.skipif(not os.environ.get("DDL_PUBLIC_DATA"), reason="DDL_PUBLIC_DATA is not set")
@pytest.mark.parametrize(
    "name", ["depot", "negated_100m", "raspimouse_slam", "short_course", "tb3_sandbox", "willow"]
)
def test_a_public_map_matches_the_rule_worked_out_in_fractions(name):
    (path,) = Path(os.environ["DDL_PUBLIC_DATA"], "maps", name).glob("*.y*ml")
    keys = yaml.safe_load(path.read_text())
    with Image.open(path.with_name(keys["image"])) as image:
        shades = np.array(image.getchannel(0))
    expected = np.full(shades.shape, -1)
    for shade in np.unique(shades).tolist():
        darkness = Fraction(shade if keys["negate"] else 255 - shade, 255)
        if darkness >= Fraction(str(keys["occupied_thresh"])):
            expected[shades == shade] = 100
        if darkness <= Fraction(str(keys["free_thresh"])):
            expected[shades == shade] = 0
    grid = load_map(path)
    assert np.array_equal(grid.occupancy, expected[::-1])
    assert list(grid.origin) == keys["origin"]
