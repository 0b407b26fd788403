"""Map files: Nav2 maps, with the occupancy that Nav2's map server gives them, and courses."""

from __future__ import annotations

import dataclasses
import os
import re
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.schema import Declared, SettingRefusal, parse, setting
from ddl_ros.sim.world.course import Course
from ddl_ros.sim.world.occupancy_grid import FREE, OCCUPIED, UNKNOWN, Grid, require_size
from ddl_ros.yaml_file import read_yaml


@dataclass(frozen=True)
class Nav2Map(Declared):
    """The YAML half of a Nav2 map. As for the map server, only `mode` may be left out."""

    image: str = setting(MISSING, "The picture, relative to this file.")
    resolution: float = setting(MISSING, "Side of a cell.", unit="m", low=0.001, high=10)
    origin: tuple[float, float, float] = setting(
        MISSING, "x, y and yaw of the bottom left corner.", low=-1e7, high=1e7
    )
    negate: int = setting(MISSING, "1 if white is occupied, 0 if black is.", low=0, high=1)
    occupied_thresh: float = setting(MISSING, "A cell at least this dark is occupied.", low=0, high=1)
    free_thresh: float = setting(MISSING, "A cell at most this dark is free.", low=0, high=1)
    mode: str = setting("trinary", "How shades become occupancy.", choices=("trinary", "scale", "raw"))

    def __post_init__(self) -> None:
        if isinstance(self.negate, bool):
            object.__setattr__(self, "negate", int(self.negate))
        if isinstance(self.mode, str):
            object.__setattr__(self, "mode", self.mode.lower())
        super().__post_init__()
        if self.free_thresh > self.occupied_thresh:
            raise SettingRefusal("free_thresh", "must not be above 'occupied_thresh'")

    def grid(self) -> Grid:
        shades, opaque = _read_image(self.image)
        occupancy = self._occupancy_of_shades()[shades]
        if self.mode != "raw":
            occupancy[~opaque] = UNKNOWN
        return Grid(np.ascontiguousarray(occupancy[::-1]), self.resolution, self.origin)

    def _occupancy_of_shades(self) -> Array:
        """Shape (256,). Single precision, as in the map server, decides shades that lie on a threshold."""
        shades = np.arange(256, dtype=np.float32)
        if self.mode == "raw":
            return np.where(shades <= OCCUPIED, shades, UNKNOWN).astype(np.int8)
        darkness = shades / 255 if self.negate else 1 - shades / 255
        free, occupied = np.float32(self.free_thresh), np.float32(self.occupied_thresh)
        occupancy = np.full(256, UNKNOWN, np.int8)
        if self.mode == "scale":
            between = (darkness > free) & (darkness < occupied)
            span = np.float32(self.occupied_thresh - self.free_thresh)
            occupancy[between] = np.floor((darkness[between] - free) / span * 100 + 0.5)
        occupancy[darkness >= occupied] = OCCUPIED
        occupancy[darkness <= free] = FREE
        return occupancy


def read_map(path: str | Path) -> Nav2Map | Course:
    """What a map file describes. It is a Nav2 map if it has any key that only those have."""
    given: dict[str, Any] = read_yaml(path)
    try:
        if not given.keys() & {"image", "negate", "occupied_thresh", "free_thresh"}:
            return parse(Course, given)
        described = parse(Nav2Map, given)
        return dataclasses.replace(described, image=str(named_file(described.image, Path(path), "image")))
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from None


def load_map(path: str | Path) -> Grid:
    """The grid of a Nav2 map or of a course."""
    return read_map(path).grid()


def named_file(name: str, within: Path, key: str) -> Path:
    """The file that `key` of the file `within` names. `~` and environment variables are expanded."""
    for variable in re.findall(r"\$\{?([A-Za-z_]\w*)", name):
        if not os.environ.get(variable):
            raise SettingRefusal(key, f"needs the environment variable {variable}, which is not set")
    path = within.absolute().parent / os.path.expanduser(os.path.expandvars(name))
    if not os.path.isfile(path):
        raise SettingRefusal(key, f"names {path}, but there is no such file")
    return path


def _read_image(path: str) -> tuple[Array, Array]:
    """Each pixel's shade from 0 to 255, and whether it is wholly opaque; the top row first."""
    try:
        with Image.open(path) as image:
            require_size(*image.size)
            if image.mode.startswith("I"):  # 16 bits, which Pillow would clip rather than scale
                deep = np.asarray(image)
                return (deep // 257).astype(np.uint8), deep != image.info.get("transparency", -1)
            pixels = np.asarray(image.convert("RGBA").convert("LA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise Refusal(f"cannot read the map image {path}: {error}") from None
    return pixels[..., 0], pixels[..., 1] == 255
