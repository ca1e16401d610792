"""Describes each table of a source to C: which model, how large, doing what."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native, arguments
from ecosim.rays import bodies
from ecosim.rays.bodies import BODY_SECONDS, Source, Table
from ecosim.render import bees, gaits
from ecosim.render.coloring import BEE_COLOR, Color, Paints, species_colors
from ecosim.render.models import CLIP_CODES, RECIPES
from ecosim.render.snapshot import Snapshot
from ecosim.render.style import Style

_PETALS = ("#f6f3ea", "#f7d433", "#f59a23", "#e58fb8", "#9c86e0", "#6fa8e8", "#e0503c")

_FLOATS = ("x", "y", "z", "heading_x", "heading_y", "scale", "stock", "clip_time")
_TYPES = {
    "id": "int64_t",
    **dict.fromkeys(_FLOATS, "float"),
    **dict.fromkeys(("kind", "clip", "paint"), "uint8_t"),
}
_DTYPES = {"int64_t": np.int64, "float": np.float32, "uint8_t": np.uint8}


@dataclass(frozen=True)
class Kind:
    """A model in a colour; None is its own."""

    model: str
    color: str | None = None
    dot: Color | None = None
    dot_percent: int = 100
    on_ground: bool = False

    def fields(self) -> dict[str, Any]:
        """The members of es_crowd_kind."""
        color = arguments.color("color", self.color or RECIPES[self.model].color)
        slot = list(RECIPES).index(self.model)
        colors = {"color": (*color, 0), "dot_color": (*(self.dot or color), 255)}
        return {"model": slot, **colors, "dot_percent": self.dot_percent, "on_ground": self.on_ground}


@dataclass
class Crowd:
    """The columns of es_crowd. It owns the memory that `fields` points at."""

    kinds: list[Kind]
    columns: dict[str, Any]
    dots: bool = False
    stances: NDArray[np.void] | None = None
    is_decoration: bool = False  # then no pixel of it counts as the thing whose id it has
    _kinds: Any = field(init=False)

    def __post_init__(self) -> None:
        self.columns = {
            name: np.ascontiguousarray(values, _DTYPES[_TYPES[name]])
            for name, values in self.columns.items()
            if values is not None
        }
        self._kinds = _native.new("es_crowd_kind[]", [kind.fields() for kind in self.kinds])

    def fields(self) -> dict[str, Any]:
        """The members of es_crowd."""
        pointers = {name: _native.pointer(values, _TYPES[name]) for name, values in self.columns.items()}
        counts = {"count": len(self.columns["id"]), "kind_count": len(self.kinds)}
        if self.stances is not None:
            pointers["stances"], counts["stance_count"] = (
                _native.pointer(self.stances, "es_stance"),
                len(self.stances),
            )
        return {**pointers, **counts, "kinds": self._kinds, "dots": self.dots}


def _places(table: Table) -> dict[str, Any]:
    return {name: table[name] for name in ("id", "x", "y", "z", "heading_x", "heading_y") if name in table}


def _stances(source: Source, name: str) -> NDArray[np.void] | None:
    return source.stances.get(name) if isinstance(source, Snapshot) else None


def _species_kinds(source: Source, table: Table, percents: dict[str, int]) -> list[Kind]:
    dots = species_colors(source)
    named = zip(table.labels("species"), bodies.species_of(source, table), strict=True)
    return [
        Kind(species.model, species.color, dots[name], percents.get(name, 100), on_ground=True)
        for name, species in named
    ]


def _bodies(source: Source, table: Table, style: Style) -> dict[str, Any]:
    """A stock of 1 shows antlers."""
    columns = {
        **_places(table),
        "kind": table["species"],
        "scale": bodies.scales(source, table) * style.magnify,
    }
    if "sex" in table:
        is_male = table["sex"] == table.labels("sex").index("male")
        columns["stock"] = is_male & (bodies.growth(source, table) >= 1)
    return columns


def _carcasses(source: Source, table: Table, style: Style) -> Crowd:
    """The newly dead fall over as themselves; then each is a carcass of its size."""
    species = bodies.species_of(source, table)
    since = source.time - table["died"] if "died" in table else np.full(len(table), np.inf)
    whole = (since < BODY_SECONDS) & style.animate
    columns = _bodies(source, table, style)
    bulk = np.array([1.7 * bodies.MODEL_RADII[one.model] ** 0.8 for one in species]).take(table["species"])
    meat = table["value"] / (table["value"] + 30) if "value" in table else 1
    columns["kind"] = np.where(whole, table["species"] + 1, 0)
    columns["scale"] = columns["scale"] * np.where(whole, 1, bulk)
    columns["stock"] = np.where(whole, columns.get("stock", 0), meat)
    columns |= {"clip": np.full(len(table), CLIP_CODES["die"]), "clip_time": since}
    return Crowd(
        [Kind("carcass"), *_species_kinds(source, table, {})], columns, stances=_stances(source, "carcasses")
    )


def _crowd_of_table(source: Source, name: str, table: Table) -> Crowd:
    columns = _places(table)
    if name == "bushes" and "berries" in table:
        columns["stock"] = table["berries"] / max(source.scenario.food.bushes.capacity, 1e-9)
    if name == "hives":
        columns |= {"heading_x": np.full(len(table), bees.DOOR.real)}
        columns |= {"heading_y": np.full(len(table), bees.DOOR.imag)}
    if name == "flowers" and "species" in table:
        columns["kind"] = table["species"] % len(_PETALS)
        return Crowd([Kind("flower", color) for color in _PETALS], columns)
    return Crowd([Kind("bush" if name == "bushes" else name.removesuffix("s"))], columns)


def _bees(
    source: Source, style: Style, paint: NDArray[np.uint8] | None, percent: int, dots: bool
) -> Iterator[Crowd]:
    """A bee's stock fills its pollen baskets. Those indoors get no size, and so are not drawn."""
    table = bees.dancing(source, source.bees) if style.animate else source.bees
    outdoors = ~table["indoors"] if "indoors" in table else np.ones(len(table))
    columns = {**_places(table), "scale": style.magnify * outdoors, "paint": paint}
    columns |= {"clip": bees.clips(source, table), "stock": bees.loads(source, table).get("pollen")}
    if (clock := getattr(source, "clock", None)) is not None:
        columns["clip_time"] = clock + table["id"] % 61 * 0.013
    yield Crowd([Kind("bee", dot=BEE_COLOR, dot_percent=percent)], columns, dots)
    if "dusting" in table and style.animate and not dots:
        puffs = bees.pollen_puffs(source, table, style.magnify)
        yield Crowd([Kind("pollen")], dict(puffs.arrays), is_decoration=True)


def crowds_of(
    source: Source, style: Style, paints: Paints, percents: dict[str, int], *, dots: bool
) -> Iterator[Crowd]:
    """A crowd for each table that has rows. `percents` are the sizes of dots against the largest."""
    for name, table in bodies.tables_of(source).items():
        if not len(table):
            continue
        if name == "animals":
            clips = gaits.clips(source, table) if style.animate else None
            columns = {**_bodies(source, table, style), "clip": clips, "paint": paints.get(name)}
            yield Crowd(_species_kinds(source, table, percents), columns, dots, _stances(source, name))
        elif name == "carcasses":
            yield _carcasses(source, table, style)
        elif name == "bees":
            yield from _bees(source, style, paints.get(name), percents.get(name, 100), dots)
        else:
            yield _crowd_of_table(source, name, table)
