"""The policy's commands carry a mark in the signs of three zeros, which no base notices."""

from __future__ import annotations

import math

MARK = (-0.0, 0.0, -0.0)  # linear.z, angular.x, angular.y


def is_mark(*fields: float) -> bool:
    return not any(fields) and [math.copysign(1, field) for field in fields] == [-1, 1, -1]
