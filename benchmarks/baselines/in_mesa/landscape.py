"""Where an animal can walk and drink."""

import heapq
import math
from collections.abc import Iterator
from random import Random

from scipy.spatial import KDTree

from benchmarks.baselines.survey import survey
from ecosim.terrain import Terrain

Cell = tuple[int, int]  # row, column
Stretch = list[float]  # of shore: its west, south, east and north end
NEIGHBOURS = [(north, east) for north in (-1, 0, 1) for east in (-1, 0, 1) if north or east]


def nearest_points(stretches: list[Stretch], to: complex, radius: float) -> list[complex]:
    x, y = to.real, to.imag
    points = [
        complex(
            west if x < west else east if x > east else x, south if y < south else north if y > north else y
        )
        for west, south, east, north in stretches
    ]
    return sorted([point for point in points if abs(point - to) <= radius], key=lambda point: abs(point - to))


class Landscape:
    """The map, and the questions that animals ask of it."""

    def __init__(self, terrain: Terrain) -> None:
        self.survey = survey(terrain)
        self.cell_size = terrain.cell_size
        self.width, self.height = terrain.size
        self.rows, self.columns = terrain.ground.shape
        self.shores = self.survey.shores.tolist()
        self.shore_tree = KDTree((self.survey.shores[:, :2] + self.survey.shores[:, 2:]) / 2)
        self.contenders: dict[Cell, list[Stretch]] = {}  # those that can be the nearest from a cell

    def cell(self, point: complex) -> Cell:
        return int(point.imag // self.cell_size), int(point.real // self.cell_size)

    def centre(self, cell: Cell) -> complex:
        return complex(cell[1] + 0.5, cell[0] + 0.5) * self.cell_size

    def is_walkable(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.rows and 0 <= cell[1] < self.columns and self.survey.walkable[cell]

    def is_grass(self, point: complex) -> bool:
        return self.survey.grass[self.cell(point)]

    def random_point(self, random: Random) -> complex:
        """A uniformly random walkable point."""
        while True:
            point = complex(random.uniform(0, self.width), random.uniform(0, self.height))
            if self.is_walkable(self.cell(point)):
                return point

    def is_clear(self, start: complex, end: complex) -> bool:
        """Whether an animal at `start` can walk straight to `end`."""
        if abs(end - start) < self.survey.clearance[self.cell(start)]:
            return True
        return all(map(self.is_walkable, self.cells_entered(start, end)))

    def cells_entered(self, start: complex, end: complex) -> Iterator[Cell]:
        """The cells that a line passes into, each sharing a side with the last."""
        (row, column), (last_row, last_column), way = self.cell(start), self.cell(end), end - start
        north, east = (1 if way.imag > 0 else -1), (1 if way.real > 0 else -1)
        while row != last_row or column != last_column:
            corner = complex(column + (east > 0), row + (north > 0)) * self.cell_size - start
            meets_side_first = abs(corner.real * way.imag) < abs(corner.imag * way.real)
            if row == last_row or (column != last_column and meets_side_first):
                column += east
            else:
                row += north
            yield row, column

    def nearest_shore(self, point: complex, radius: float) -> complex | None:
        """The nearest point of any shore, if it lies within `radius`."""
        cell = self.cell(point)
        if radius < self.survey.shore_distance[cell]:
            return None
        if cell not in self.contenders:
            centre = self.centre(cell)
            distance, _ = self.shore_tree.query((centre.real, centre.imag))
            self.contenders[cell] = self.stretches_near(centre, distance + math.sqrt(2) * self.cell_size)
        return next(iter(nearest_points(self.contenders[cell], point, radius)), None)

    def shores_near(self, point: complex, radius: float) -> list[complex]:
        """The nearest point of each stretch of shore within `radius`, nearest first."""
        if radius < self.survey.shore_distance[self.cell(point)]:
            return []
        return nearest_points(self.stretches_near(point, radius), point, radius)

    def stretches_near(self, point: complex, radius: float) -> list[Stretch]:
        found = self.shore_tree.query_ball_point((point.real, point.imag), radius + self.cell_size / 2)
        return [self.shores[i] for i in found]

    def waypoint(self, start: complex, end: complex) -> complex | None:
        """Where to walk straight to on the way to `end`; None if there is no way."""
        if self.is_clear(start, end):
            return end
        waypoint = None
        for point in map(self.centre, self.route(self.cell(start), self.cell(end))):
            if waypoint is not None and not self.is_clear(start, point):
                break
            waypoint = point
        return waypoint

    def route(self, start: Cell, end: Cell) -> list[Cell]:
        """The cells after `start` on a shortest way to `end`, by A*; empty if there is none."""
        frontier, walked, came_from = [(0.0, start)], {start: 0.0}, {}
        while frontier and (cell := heapq.heappop(frontier)[1]) != end:
            for beside in self.steps_from(cell):
                length = walked[cell] + math.dist(cell, beside)
                if length < walked.get(beside, math.inf):
                    walked[beside], came_from[beside] = length, cell
                    heapq.heappush(frontier, (length + math.dist(beside, end), beside))
        route = []
        while end in came_from:
            route.append(end)
            end = came_from[end]
        return route[::-1]

    def steps_from(self, cell: Cell) -> Iterator[Cell]:
        """The neighbours that can be reached without cutting a corner."""
        row, column = cell
        for north, east in NEIGHBOURS:
            beside = row + north, column + east
            if all(map(self.is_walkable, (beside, (row + north, column), (row, column + east)))):
                yield beside
