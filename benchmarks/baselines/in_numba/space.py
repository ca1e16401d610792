"""Random numbers, grids, straight lines, shores and routes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.baselines.in_numba import layout as c
from benchmarks.baselines.in_numba.layout import Grid, Land, inlined, kernel

STRAIGHT, DIAGONAL = 70, 99  # costs of a step between cells
CELL_BITS = 31  # a frontier key is an estimate, then the way left, to break ties, then a cell


@inlined
def random(n: Any) -> float:
    """Uniform in [0, 1), by SplitMix64."""
    n.random += np.uint64(0x9E3779B97F4A7C15)
    z = (n.random ^ (n.random >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inlined
def uniform(n: Any, low: float, high: float) -> float:
    return low + (high - low) * random(n)


@inlined
def index(value: float) -> int:
    """Unsigned, which spares Numba's test for an index from the end."""
    return np.uint64(np.int64(value))


@inlined
def insert(n: Any, grid: Grid, row: int, x: float, y: float, tag: int) -> None:
    at = index(int(y * n.per_bin) * n.bins_east + int(x * n.per_bin))
    grid.links[row, 0], grid.links[row, 1] = tag, grid.bins[at, 1]
    grid.bins[at, 0] |= tag
    grid.bins[at, 1] = row


@inlined
def clear(grid: Grid) -> None:
    for at in range(len(grid.bins)):
        grid.bins[at, 0], grid.bins[at, 1] = 0, -1


@inlined
def nearest(
    n: Any,
    land: Land,
    grid: Grid,
    table: NDArray[Any],
    x: float,
    y: float,
    radius: float,
    tags: int,
    walk: bool,
) -> int:
    """The nearest row with one of `tags`, or -1; if `walk`, of those that can be walked straight to.

    A bin is wider than any field of view, so four bins cover it, and their tags end most searches at once.
    """
    west, south = int(max(x - radius, 0.0) * n.per_bin), int(max(y - radius, 0.0) * n.per_bin)
    east, north = int((x + radius) * n.per_bin) - west, (int((y + radius) * n.per_bin) - south) * n.bins_east
    first, bins = south * n.bins_east + west, grid.bins
    corners = index(first), index(first + east), index(first + north), index(first + east + north)
    if not (bins[corners[0], 0] | bins[corners[1], 0] | bins[corners[2], 0] | bins[corners[3], 0]) & tags:
        return -1
    best, least = -1, radius * radius
    for line in range(first, first + north + 1, n.bins_east):
        for at in range(line, line + east + 1):
            row = bins[index(at), 1] if bins[index(at), 0] & tags else -1
            while row >= 0:
                j = index(row)
                if grid.links[j, 0] & tags:
                    to_x, to_y = np.float64(table[c.X, j]), np.float64(table[c.Y, j])
                    squared = (to_x - x) ** 2 + (to_y - y) ** 2
                    if squared <= least and (not walk or is_clear(n, land.ground, x, y, to_x, to_y)):
                        best, least = row, squared
                row = grid.links[j, 1]
    return best


@inlined
def is_walkable(n: Any, ground: NDArray[Any], x: float, y: float) -> bool:
    inside = 0 <= x < n.width and 0 <= y < n.height
    return inside and ground[index(y * n.per_cell), index(x * n.per_cell), c.CLEARANCE] > 0


@inlined
def is_clear(n: Any, ground: NDArray[Any], x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether an animal can walk straight from one point to another."""
    clearance = ground[index(y * n.per_cell), index(x * n.per_cell), c.CLEARANCE] - 1.0
    return (to_x - x) ** 2 + (to_y - y) ** 2 < clearance**2 or trace(n, ground, x, y, to_x, to_y)


@kernel
def trace(n: Any, ground: NDArray[Any], x: float, y: float, to_x: float, to_y: float) -> bool:
    if not is_walkable(n, ground, to_x, to_y):
        return False
    x, y, to_x, to_y = x * n.per_cell, y * n.per_cell, to_x * n.per_cell, to_y * n.per_cell
    column, row, last_column, last_row = int(x), int(y), int(to_x), int(to_y)
    east, north = (1 if to_x > x else -1), (1 if to_y > y else -1)
    while column != last_column or row != last_row:
        side, top = (column + (east > 0) - x) * (to_y - y), (row + (north > 0) - y) * (to_x - x)
        if row == last_row or (column != last_column and abs(side) < abs(top)):
            column += east
        else:
            row += north
        if not ground[index(row), index(column), c.CLEARANCE]:
            return False
    return True


@inlined
def nearest_shore(n: Any, land: Land, x: float, y: float, radius: float, walk: bool) -> tuple[float, float]:
    """The nearest shore point within `radius`, or NaNs; `walk` is as in `nearest`."""
    best_x, best_y, least = np.nan, np.nan, radius * radius
    west, east = int(max(x - radius - n.cell, 0.0) * n.per_shore_bin), int((x + radius) * n.per_shore_bin)
    south, north = int(max(y - radius - n.cell, 0.0) * n.per_shore_bin), int((y + radius) * n.per_shore_bin)
    for row in range(south, north + 1):
        line = row * n.shore_bins_east
        for at in range(land.shore_starts[index(line + west)], land.shore_starts[index(line + east + 1)]):
            j = index(at)
            to_x = min(max(x, land.shores[j, 0]), land.shores[j, 2])
            to_y = min(max(y, land.shores[j, 1]), land.shores[j, 3])
            squared = (to_x - x) ** 2 + (to_y - y) ** 2
            if squared <= least and (not walk or trace(n, land.ground, x, y, to_x, to_y)):
                best_x, best_y, least = to_x, to_y, squared
    return best_x, best_y


@kernel
def waypoint(n: Any, land: Land, x: float, y: float, to_x: float, to_y: float) -> tuple[float, float]:
    """Where to walk straight to on the way to a point; NaNs if there is no way."""
    if trace(n, land.ground, x, y, to_x, to_y):
        return to_x, to_y
    columns = land.ground.shape[1]
    start = int(y * n.per_cell) * columns + int(x * n.per_cell)
    end = int(to_y * n.per_cell) * columns + int(to_x * n.per_cell)
    best_x, best_y = np.nan, np.nan
    if route(n, land, end, start):  # backwards, so that the trail leads away from the animal
        while start != end:
            start = land.visits[start, 2]
            next_x, next_y = (start % columns + 0.5) * n.cell, (start // columns + 0.5) * n.cell
            if not math.isnan(best_x) and not trace(n, land.ground, x, y, next_x, next_y):
                break
            best_x, best_y = next_x, next_y
    return best_x, best_y


@inlined
def route(n: Any, land: Land, start: int, end: int) -> bool:
    """A* over cells, cutting no corner. It leaves its trail in `land.visits`."""
    ground, visits, (rows, columns, _) = land.ground, land.visits, land.ground.shape
    end_row, end_column = divmod(end, columns)
    n.searches += 1
    visits[start, 0], visits[start, 1] = n.searches, 0
    land.frontier[0], size = start, 1
    while size:
        cell, size = pop(land.frontier, size) & ((1 << CELL_BITS) - 1), size - 1
        if cell == end:
            return True
        row, column = divmod(cell, columns)
        for r in range(max(row - 1, 0), min(row + 2, rows)):
            for k in range(max(column - 1, 0), min(column + 2, columns)):
                free = (
                    ground[r, k, c.CLEARANCE]
                    and ground[r, column, c.CLEARANCE]
                    and ground[row, k, c.CLEARANCE]
                )
                cost = visits[cell, 1] + (STRAIGHT if r == row or k == column else DIAGONAL)
                beside = r * columns + k
                if free and (visits[beside, 0] != n.searches or cost < visits[beside, 1]):
                    visits[beside, 0], visits[beside, 1], visits[beside, 2] = n.searches, cost, cell
                    north, east = abs(r - end_row), abs(k - end_column)
                    left = STRAIGHT * max(north, east) + (DIAGONAL - STRAIGHT) * min(north, east)
                    rank = (cost + left) << 8 | min(left // STRAIGHT, 255)
                    size = push(land.frontier, size, rank << CELL_BITS | beside)
    return False


@inlined
def push(heap: NDArray[Any], size: int, key: int) -> int:
    if size == len(heap):
        raise MemoryError("the frontier of a route search is full")
    at = size
    while at and heap[(at - 1) >> 1] > key:
        heap[at], at = heap[(at - 1) >> 1], (at - 1) >> 1
    heap[at] = key
    return size + 1


@inlined
def pop(heap: NDArray[Any], size: int) -> int:
    least, key, at = heap[0], heap[size - 1], 0
    while 2 * at + 2 < size:
        child = 2 * at + 1
        child += heap[child + 1] < heap[child]
        if heap[child] >= key:
            break
        heap[at], at = heap[child], child
    heap[at] = key
    return least
