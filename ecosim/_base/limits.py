"""The limits of size and nesting of what users give, as docs/limits.md states them."""

import sys
from collections.abc import Mapping

import numpy as np

from ecosim._base.errors import ScenarioError, brief, shortened

MOST_LEVELS = 32
MOST_VALUES = 10_000_000
MOST_BASES = 100
MOST_TOML_BYTES = 32_000_000
TOO_DEEP = f"is nested more than {MOST_LEVELS} levels deep"
WORLD_RASTERS = ("elevation", "ground")


def check_size(values: Mapping[str, object]) -> None:
    """Refuse keys that are too deep or too many, before anything recurses through them or copies them."""
    _count(values, (), 0, {})


def _count(value: object, path: tuple[str, ...], level: int, seen: dict[tuple[int, int], int]) -> int:
    """The values within. `seen` spares a list that is held many times from being gone through as often."""
    if level > MOST_LEVELS:
        raise _refusal(path[:3], f"{TOO_DEEP}, or contains itself")
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        raise _refusal(path, f"is too large a number: {brief(value)}")
    if isinstance(value, np.ndarray):
        count = max(value.size, len(value) if value.ndim else 1)
    elif isinstance(value, range):
        count = max(0, (value.stop - value.start) // value.step)
    elif isinstance(value, Mapping | list | tuple):
        if (id(value), level) not in seen:
            seen[id(value), level] = _count_within(value, path, level, seen)
        count = seen[id(value), level]
    else:
        return 1
    if count > MOST_VALUES:
        raise _refusal(path, f"holds more than {MOST_VALUES:,} values")
    return count


def _count_within(
    value: Mapping[object, object] | list[object] | tuple[object, ...],
    path: tuple[str, ...],
    level: int,
    seen: dict[tuple[int, int], int],
) -> int:
    if not isinstance(value, Mapping):
        if len(value) > MOST_VALUES:
            return len(value)
        return sum(_count(item, path, level + 1, seen) for item in value) or 1
    count = 0
    for name, item in value.items():
        parts = (brief(name) if isinstance(name, int | tuple) else str(name)).split(".", MOST_LEVELS)
        if not is_raster((*path, *parts), item):
            count += _count(item, (*path, *parts), level + len(parts), seen)
    return count or 1


def is_raster(path: tuple[str, ...], value: object) -> bool:
    """Whether it is a map of the world or of a layer, which has limits of its own and stays an array."""
    of_world = path[-2:-1] == ("world",) and path[-1] in WORLD_RASTERS
    of_layer = ("layers", "source") in zip(path, path[2:], strict=False)
    return (of_world or of_layer) and not isinstance(value, Mapping)


def _refusal(path: tuple[str, ...], reason: str) -> ScenarioError:
    return ScenarioError(f"{shortened('.'.join(path)) or 'the input'}: {reason}")
