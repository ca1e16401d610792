"""Where snow is drawn: by a layer or a driver, or as decoration between two days of the year."""

import math
import weakref
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim._base.units import YEAR
from ecosim.expressions.dates import month_day
from ecosim.rays.bodies import Source
from ecosim.render import maps
from ecosim.render.maps import Map
from ecosim.render.textures import detail_texture
from ecosim.scenarios import clock
from ecosim.terrain import Terrain

WINTER = ("11-15", "04-15")
FULL_DEPTH = 0.1  # at which snow hides the ground
_WHITEST = 232  # of 255: the land cover shows faintly through
_TURN = 30 / 365  # of a year: it takes this long for snow to spread, and to melt
_MOST_TEXELS = 512
_LEVELS = 64  # of a change from bare to white, so that pictures alike are known to be alike


def lying(source: Source, snow: bool | str | tuple[str, str]) -> Map | None:
    """How white each place is, from 0 to 255; None without snow."""
    if isinstance(snow, str):
        depths = maps.named(source, "snow", snow, drivers=True)
        if depths.labels:
            raise ScenarioError(f"snow: the layer '{snow}' must hold depths, not classes")
        if depths.values.size > 1:
            return _of_layer(depths, source.terrain)
        level = round(_LEVELS * float(_shares(depths.values)[0, 0]))
    elif clock.is_dated(source.scenario):
        level = round(_LEVELS * _of_season(source, WINTER if isinstance(snow, bool) else snow))
    else:
        raise ScenarioError("snow by the calendar needs the wildlife model; name a layer or a driver instead")
    return _spread(_order(source.terrain), level) if level else None


def notes(source: Source, snow: bool | str | tuple[str, str]) -> list[str]:
    """The time of the depths, if a run has none for this frame."""
    aside = maps.named(source, "snow", snow, drivers=True).aside if isinstance(snow, str) else ""
    return [f"snow {aside}"] * bool(aside)


def _shares(depths: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.nan_to_num(np.clip(depths / FULL_DEPTH, 0, 1)))


def _of_season(source: Source, days: tuple[str, str]) -> float:
    """Half of the land is white on each of the two days."""
    now = clock.timestamp(source.scenario, source.time).to_datetime64()
    first, last = (np.datetime64(date(2000, *divmod(month_day(day), 100))) for day in days)
    since, length = (float((end - first) / np.timedelta64(1, "s")) / YEAR % 1 for end in (now, last))
    inside = min(since, length - since) if since < length else -min(since - length, 1 - since)
    return min(1, max(0, 0.5 + inside / _TURN))


@lru_cache(maxsize=2)
def _of_layer(depths: Map, terrain: Terrain) -> Map:
    white = _WHITEST * _shares(depths.values) * (terrain.ground != lib.ES_GROUND_WATER)
    return Map(np.rint(white).astype(np.uint8), "snow")


_orders: weakref.WeakKeyDictionary[Terrain, Map] = weakref.WeakKeyDictionary()


def _order(terrain: Terrain) -> Map:
    """When each place turns white, from 0 to 1: high ground first, and in patches. Water never does."""
    if terrain not in _orders:
        stride = math.ceil(max(terrain.ground.shape) / _MOST_TEXELS)
        middles = np.ix_(
            *(np.minimum(np.arange(0, n, stride) + stride // 2, n - 1) for n in terrain.ground.shape)
        )
        heights = terrain.height[middles]
        noise = detail_texture()[: heights.shape[0], : heights.shape[1], 0] / 255
        ranks = (
            (noise - heights / max(float(np.ptp(heights)), 100))
            .argsort(None)
            .argsort()
            .reshape(heights.shape)
        )
        order = np.where(terrain.ground[middles] == lib.ES_GROUND_WATER, np.inf, ranks / ranks.size)
        height, width = (texels * stride * terrain.cell_size for texels in heights.shape)
        _orders[terrain] = Map(order, "snow", (0, 0, width, height))
    return _orders[terrain]


@lru_cache(maxsize=2)
def _spread(order: Map, level: int) -> Map:
    white = _WHITEST * np.clip(2 * level / _LEVELS - order.values, 0, 1)
    return Map(np.rint(white).astype(np.uint8), "snow", order.edges)
