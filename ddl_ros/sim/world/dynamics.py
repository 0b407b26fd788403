"""How the base moves: within its limits, and sliding along whatever it touches.

Points are complex numbers. `ground` is the squares, origin and scale of `Walls`, followed by round obstacles
as rows of (x, y, radius). `body` is the corners of a polygon and a radius around it, so a round robot has
one corner.
"""

from __future__ import annotations

import cmath
import math
from typing import TypeVar

import numpy as np
from numba import njit

from ddl_ros.arrays import Array

Vector = TypeVar("Vector", float, complex)
Ground = tuple[Array, complex, complex, Array]
Body = tuple[Array, float]

# The parts of the state. DRIVE is what the motors do; VELOCITY is what comes of it.
POSE, ODOMETRY, DRIVE, VELOCITY, TOUCHING, CONTACTS, STATE_SIZE = 0, 3, 6, 9, 12, 13, 14
# The figures of the base. Odometry takes a metre for SCALE metres and a turn of VEER radians, and a radian
# for TURN_SCALE radians.
MAX_SPEED, MAX_TURN, ACCELERATION, TURN_ACCELERATION, HOLONOMIC, LAG, SCALE, VEER, TURN_SCALE = range(9)
RELEASE = 0.05  # m; a contact lasts until the robot is this far from everything
MAX_STRIDE = 0.02  # m that any part of the robot moves between two checks
MAX_INTERVAL = 0.025  # s between two checks


@njit(cache=True)
def advance(
    state: Array, linear: complex, turn: float, seconds: float, base: Array, body: Body, ground: Ground
) -> None:
    """Drive for `seconds` under one command, and change `state` in place."""
    linear = _capped(complex(linear.real, linear.imag * base[HOLONOMIC]), base[MAX_SPEED])
    turn = _capped(turn, base[MAX_TURN])
    point, yaw = complex(state[POSE], state[POSE + 1]), state[POSE + 2]
    drive, spin = complex(state[DRIVE], state[DRIVE + 1]), state[DRIVE + 2]
    fastest = max(abs(linear), abs(drive)) + max(abs(turn), abs(spin)) * np.abs(body[0]).max()
    stride = min(MAX_STRIDE, max(0.5 / abs(ground[2]), body[1] / 2))
    strides = math.ceil(seconds * max(fastest / stride, 1 / MAX_INTERVAL))
    for _ in range(strides):
        interval, drive_before, spin_before = seconds / strides, drive, spin
        followed = 1 - math.exp(-interval / base[LAG]) if base[LAG] else 1.0
        drive += _capped((linear - drive) * followed, base[ACCELERATION] * interval)
        spin += _capped((turn - spin) * followed, base[TURN_ACCELERATION] * interval)
        turned = (spin_before + spin) / 2 * interval
        heading = cmath.rect(1.0, yaw + turned / 2)
        tried = (drive_before + drive) / 2 * interval * heading
        moved, turned, touched = _slide(point, yaw, tried, turned, body, ground)
        point, yaw = point + moved, yaw + turned

        velocity, turn_rate = drive, spin
        if touched:
            state[CONTACTS] += 1 - state[TOUCHING]
            state[TOUCHING] = 1
            velocity, turn_rate = moved / heading / interval, turned / interval
            if tried != 0:  # the more squarely it pushes, the more the motors stall
                drive = _capped(drive, abs(linear) * abs(moved) / abs(tried))
        elif state[TOUCHING] and separation(point, yaw, body, ground, RELEASE)[0] >= RELEASE:
            state[TOUCHING] = 0
        _reckon(state, moved / heading, turned, base)
        velocity, turn_rate = _felt(velocity, turn_rate, base)
        state[VELOCITY], state[VELOCITY + 1], state[VELOCITY + 2] = velocity.real, velocity.imag, turn_rate
    state[POSE], state[POSE + 1], state[POSE + 2] = point.real, point.imag, _wrapped(yaw)
    state[DRIVE], state[DRIVE + 1], state[DRIVE + 2] = drive.real, drive.imag, spin


@njit(cache=True)
def _felt(linear: complex, turn: float, base: Array) -> tuple[complex, float]:
    """A motion in the base frame as the wheels measure it. Ordinary wheels do not feel a slide sideways."""
    felt = complex(linear.real, linear.imag * base[HOLONOMIC]) * base[SCALE]
    return felt, turn * base[TURN_SCALE] + linear.real * base[VEER]


@njit(cache=True)
def _reckon(state: Array, moved: complex, turned: float, base: Array) -> None:
    felt, turned = _felt(moved, turned, base)
    felt *= cmath.rect(1.0, state[ODOMETRY + 2] + turned / 2)
    state[ODOMETRY] += felt.real
    state[ODOMETRY + 1] += felt.imag
    state[ODOMETRY + 2] = _wrapped(state[ODOMETRY + 2] + turned)


@njit(cache=True)
def _slide(
    point: complex, yaw: float, tried: complex, turned: float, body: Body, ground: Ground
) -> tuple[complex, float, bool]:
    """The motion and the turn that come of trying these, and whether anything was in the way."""
    moved = tried
    for push in range(6):
        gap, away = separation(point + moved, yaw + turned, body, ground, 0.0)
        if gap >= 0:
            return moved, turned, push > 0
        if gap < -2 * MAX_STRIDE:
            break
        moved += away * (1e-6 - gap)
    # Wedged, or overlapped by something that was put there: only a way out is open.
    before = separation(point, yaw, body, ground, 0.0)[0]
    if before < 0 and separation(point + tried, yaw + turned, body, ground, 0.0)[0] >= before:
        return tried, turned, True
    return 0j, turned if len(body[0]) == 1 else 0.0, True


@njit(cache=True)
def separation(point: complex, yaw: float, body: Body, ground: Ground, reach: float) -> tuple[float, complex]:
    """The gap to the nearest thing, negative for an overlap, and the unit vector that leads away from it.

    With nothing nearer than `reach` metres, they are `reach` and zero.
    """
    (corners, radius), (squares, origin, scale, circles) = body, ground
    heading, extent = cmath.rect(1.0, yaw), radius
    for corner in corners:
        extent = max(extent, abs(corner) + radius)
    gap, away = reach, 0j
    for i in range(len(circles)):
        offset = complex(circles[i, 0], circles[i, 1]) - point
        if offset.real**2 + offset.imag**2 < (extent + circles[i, 2] + reach) ** 2:
            distance, direction = _from_point(offset / heading, corners)
            if distance - radius - circles[i, 2] < gap:
                gap, away = distance - radius - circles[i, 2], direction * heading

    centre, cells = (point - origin) * scale, abs(scale)
    span, (_, rows, columns) = (extent + reach) * cells, squares.shape
    if not (0 <= centre.real < columns and 0 <= centre.imag < rows):
        return -math.inf, 0j
    room = squares[:, int(centre.imag), int(centre.real)].min()
    if room > span + 1:
        return gap, away
    if room == 0:
        return -math.inf, 0j
    solid, turn = squares[0], heading * scale
    for y in range(max(int(centre.imag - span), 0), min(int(centre.imag + span) + 1, rows)):
        x, last = max(int(centre.real - span), 0), min(int(centre.real + span), columns - 1)
        while x <= last:
            if solid[y, x] == 0:
                distance, direction = _from_cell(solid, x, y, centre, turn, corners)
                if distance / cells - radius < gap:
                    gap, away = distance / cells - radius, direction * cells / scale
            x += max(int(solid[y, x]), 1)
    return gap, away


@njit(cache=True)
def _from_cell(
    sides: Array, x: int, y: int, centre: complex, turn: complex, corners: Array
) -> tuple[float, complex]:
    """As `separation`, in cells, between one solid cell and the polygon `centre + corners * turn`."""
    gap, away = math.inf, 0j
    for corner in corners:
        local = centre + corner * turn - complex(x, y)
        outside = local - complex(min(max(local.real, 0), 1), min(max(local.imag, 0), 1))
        if outside != 0:
            distance = math.sqrt(outside.real**2 + outside.imag**2)
            direction = outside * (1 / distance)
        else:
            distance, direction = _way_out(sides, x, y, local)
        if distance < gap:
            gap, away = distance, direction
    if len(corners) > 1:
        for tip in (0j, 1 + 0j, 1j, 1 + 1j):
            distance, direction = _from_point((complex(x, y) + tip - centre) / turn, corners)
            if distance * abs(turn) < gap:
                gap, away = distance * abs(turn), direction * turn / abs(turn)
    return gap, away


@njit(cache=True)
def _way_out(sides: Array, x: int, y: int, local: complex) -> tuple[float, complex]:
    """From a point inside a solid cell to the nearest empty cell beside it, as a negative distance."""
    depth, away = 2.0, 0j
    for row in range(max(y - 1, 0), min(y + 2, sides.shape[0])):
        for column in range(max(x - 1, 0), min(x + 2, sides.shape[1])):
            if sides[row, column]:
                right, up = column - x, row - y
                way = complex(right * abs(max(right, 0) - local.real), up * abs(max(up, 0) - local.imag))
                if abs(way) < depth:
                    depth, away = abs(way), way / abs(way) if way != 0 else complex(right, up)
    return -depth, away


@njit(cache=True)
def _from_point(point: complex, corners: Array) -> tuple[float, complex]:
    """As `separation`, between a point and a polygon, in the polygon's frame."""
    nearest, inside = corners[0] - point, False
    for i in range(len(corners) if len(corners) > 1 else 0):
        start, edge = corners[i - 1] - point, corners[i] - corners[i - 1]
        foot = start + edge * min(max(-(start / edge).real, 0), 1)
        if abs(foot) < abs(nearest):
            nearest = foot
        if (start.imag > 0) != (corners[i].imag - point.imag > 0):
            inside ^= start.real - start.imag * edge.real / edge.imag > 0
    distance = -abs(nearest) if inside else abs(nearest)
    return distance, nearest / distance if distance else 0j


@njit(cache=True)
def _capped(vector: Vector, limit: float) -> Vector:
    length = abs(vector)
    return vector if length <= limit else vector * (limit / length)


@njit(cache=True)
def _wrapped(angle: float) -> float:
    return (angle + math.pi) % (2 * math.pi) - math.pi
