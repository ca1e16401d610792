"""Changes to a simulation from outside. Each is checked in full, then made, then logged."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import TypeAdapter

from ecosim._base import _native, arguments, machine
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, UnknownNameError, brief, listed, suggest
from ecosim._base.units import Quantity
from ecosim._base.validation import checked
from ecosim.engine import places
from ecosim.engine.config import NativeConfig
from ecosim.engine.engine import Engine
from ecosim.engine.footprint import bytes_an_animal
from ecosim.engine.formulas import Compiler, set_inputs
from ecosim.engine.wildlife import NativeHabits
from ecosim.expressions.checker import name_key
from ecosim.scenarios import Scenario, WildlifeScenario
from ecosim.scenarios.interventions import Flight, Sexes, flatten
from ecosim.scenarios.midway import changed_midway, check_settings_to_come
from ecosim.scenarios.model import plan_of
from ecosim.scenarios.overlays import nest
from ecosim.scenarios.quantities import as_stored
from ecosim.tables.codes import check_name
from ecosim.tables.declarations import TABLES
from ecosim.tables.neighbours import as_ids, find_rows
from ecosim.terrain import areas, ground, place_checks
from ecosim.terrain.map_places import in_world_metres
from ecosim.terrain.terrain import indexed

_SEXES: TypeAdapter[tuple[str, ...]] = TypeAdapter(Sexes)
_KILLABLE = sorted(
    (name for name in TABLES if TABLES[name].kill_order), key=lambda name: TABLES[name].kill_order
)


def random(engine: Engine, purpose: str, ids: NDArray[np.int64]) -> NDArray[np.float64]:
    key = name_key(check_name("purpose", purpose))
    numbers = np.empty(ids.shape)
    with engine as handle:
        lib.es_sim_random(
            handle, key, ids.size, _native.pointer(ids, "int64_t"), _native.pointer(numbers, "double")
        )
    return numbers


def coordinates(name: str, values: ArrayLike, count: int) -> NDArray[np.float32]:
    values = arguments.in_unit(name, values, "m")
    try:
        with np.errstate(over="ignore"):
            return np.ascontiguousarray(np.broadcast_to(values, (count,)), np.float32)
    except (ValueError, TypeError, OverflowError):
        raise ScenarioError(f"{name} must be one number or {count} numbers") from None


def _places(
    engine: Engine,
    species: str,
    ids: NDArray[np.int64],
    x: ArrayLike | None,
    y: ArrayLike | None,
    area: Sequence[Quantity] | None,
) -> tuple[NDArray[np.float32], NDArray[np.float32]] | tuple[None, None]:
    if (x is None) != (y is None) or (x is not None and area is not None):
        raise ScenarioError("give both x and y, or area, or none of them")
    edges = arguments.in_unit("area", area, "m")
    kind = engine.placed.plants.get(species) or engine.placed.hives.get(species)
    if kind is not None and x is None:
        return places.places(engine.terrain, kind, edges, ids, partial(random, engine))
    if area is not None:
        land = place_checks.land_within(engine.terrain, edges)
        if isinstance(engine.scenario, WildlifeScenario):  # a group shares the place of its first member
            ids = ids - np.arange(len(ids)) % engine.scenario.species[species].groups.start_size
        return areas.places_on(engine.terrain, land, edges, lambda part: random(engine, f"spawn {part}", ids))
    if x is None or y is None:
        return None, None
    east, north = coordinates("x", x, len(ids)), coordinates("y", y, len(ids))
    place_checks.require_walkable(engine.terrain, east, north)
    return east, north


def _males(table: str, sex: str | Sequence[str] | None, count: int) -> NDArray[np.bool_] | None:
    if sex is None:
        return None
    if table != "animals":
        raise ScenarioError(f"sex: {table} have none")
    sexes = checked(_SEXES, sex.tolist() if hasattr(sex, "tolist") else sex, "sex")
    return np.resize(np.array(sexes) == "male", count)


def spawn(
    engine: Engine,
    species: str,
    count: int,
    *,
    x: ArrayLike | None,
    y: ArrayLike | None,
    area: Sequence[Quantity] | None,
    sex: str | Sequence[str] | None = None,
) -> NDArray[np.int64]:
    kinds = engine.scenario.kinds()
    if not isinstance(species, str) or species not in kinds:
        raise UnknownNameError(f"unknown species {brief(species)}; {suggest(species, kinds)}")
    table, code = kinds[species]
    count = arguments.whole("count", count, high=lib.ES_MAX_ROWS)
    if table == "bees":
        raise ScenarioError(f"bees come with a hive; spawn one of {listed(engine.scenario.hives)}")
    each = 1 + engine.scenario.hives[species].bees if table == "hives" else 1
    machine.require_memory({"count": bytes_an_animal(engine.scenario, species) * count * each})
    with engine as handle:
        first = lib.es_sim_next_id(handle, engine.number(table))
        ids = np.arange(first, first + count, dtype=np.int64)
        places = _places(engine, species, ids, x, y, area)
        where = [_native.pointer(values, "float") for values in places]
        males = _males(table, sex, count)
        _native.check(
            lib.es_sim_add(handle, engine.number(table), code, count, *where, _native.pointer(males, "bool"))
        )
        if count:
            engine.changed("spawn", species=species, count=count, first_id=first)
    return ids


def place_for_bees(engine: Engine) -> None:
    """The scenario's plants and hives. They are no change, so they are not logged."""
    for table in ("plants", "hives"):
        for name, kind in getattr(engine.placed, table).items():
            try:
                if kind.count:
                    spawn(engine, name, kind.count, x=kind.x, y=kind.y, area=None)
            except ScenarioError as error:
                raise ScenarioError(f"{table}.{name}: {error}") from None
    engine.journal.changes.clear()


def kill(engine: Engine, ids: ArrayLike, *, cause: str, carcass: bool) -> None:
    left, code = np.unique(as_ids(ids)), engine.journal.cause_code(cause)
    with engine as handle:
        doomed = {}
        for table in _KILLABLE:
            rows = find_rows(engine.tables[table].view("id"), left)
            doomed[table], left = np.sort(rows[rows >= 0]).astype(np.int32), left[rows < 0]
        if len(left):
            raise UnknownNameError(f"nothing alive has the id {left[0]}, so nothing was killed")
        if (engine.tables["flowers"].view("bush")[doomed["flowers"]] >= 0).any():
            raise ScenarioError("a bush's blossoms go only with their bush, so nothing was killed")
        for table, found in doomed.items():
            if not len(found):
                continue
            where = engine.number(table), len(found), _native.pointer(found, "int32_t")
            _native.check(lib.es_sim_kill(handle, *where, code, bool(carcass)))
            engine.journal.add_cause(cause)
            engine.changed("kill", table=table, count=len(found), cause=cause)


def _new_habits(engine: Engine, scenario: Scenario, keys: Iterable[str]) -> NativeHabits | None:
    """None if the old ones still hold: parameters are inputs, which need no new programs."""
    if not isinstance(scenario, WildlifeScenario) or all(key.startswith("parameters.") for key in keys):
        return None
    return NativeHabits(scenario, Compiler(plan_of(scenario), engine.tables, engine.terrain), engine.journal)


def set_keys(engine: Engine, changes: Mapping[str, Any]) -> None:
    with engine as handle:
        scenario = changed_midway(engine.scenario, changes)
        settings = as_stored(type(scenario), flatten(nest(changes)))
        if engine.journal.by != "intervention":
            check_settings_to_come(scenario, engine.interventions_done, settings)
        placed = in_world_metres(scenario, engine.terrain)
        config, habits = NativeConfig(placed), _new_habits(engine, scenario, settings)
        _native.check(lib.es_sim_reconfigure(handle, config.pointer))
        if habits:
            habits.install(handle)
            engine.habits = habits
        set_inputs(handle, scenario)
        engine.scenario, engine.placed = scenario, placed
        for table in engine.tables.values():
            table.refresh()  # a cooldown, say, brings a column of timers
        engine.changed("set", **settings)


def set_ground(engine: Engine, kind: str, where: ArrayLike) -> None:
    with engine as handle:
        cells, code = ground.cells_to_change(engine.terrain, kind, where)
        if not len(cells):
            return
        terrain = ground.with_ground(engine.terrain, cells, code)
        _native.check(lib.es_sim_set_terrain(handle, indexed(terrain)))
        engine.terrain, engine.ground_changed = terrain, True
        if engine.journal.recording:
            engine.journal.ground.append((engine.time, cells, code))
        engine.changed("ground", to=kind, cells=len(cells))


def set_goals(engine: Engine, ids: ArrayLike, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
    wanted = as_ids(ids).ravel()
    east, north = coordinates("x", x, len(wanted)), coordinates("y", y, len(wanted))
    sent = np.zeros(len(wanted), bool)
    with engine as handle:
        rows = find_rows(engine.tables["animals"].view("id"), wanted).astype(np.int32)
        if (rows < 0).any():
            raise UnknownNameError(f"no living animal has the id {wanted[rows < 0][0]}")
        goals = _native.new(
            "es_places *", (len(rows), _native.pointer(east, "float"), _native.pointer(north, "float"))
        )
        _native.check(
            lib.es_sim_set_goals(
                handle, _native.pointer(rows, "int32_t"), goals, _native.pointer(sent, "bool")
            )
        )
        if sent.any():
            engine.changed("goals", count=int(sent.sum()))
    return sent


def fly(engine: Engine, flight: Flight) -> str:
    """Give a bee an order. Returns why it had no effect, or else nothing."""
    bees, obeyed = engine.tables["bees"], np.zeros(1, bool)
    given = {name: value for name, value in flight if value is not None}
    order = {name: given.get(name, np.nan) for name in ("heading", "speed", "height")}
    order |= {"land": given.get("land", -1), "release": bool(flight.release)}
    order["task"] = (bees.columns["task"].labels or ()).index(flight.task) if flight.task else -1
    with engine as handle:
        (row,) = find_rows(bees.view("id"), as_ids([flight.bee]))
        if row < 0:
            return f"no living bee has the id {flight.bee}"
        _native.check(
            lib.es_sim_fly(handle, row, _native.new("es_flight *", order), _native.pointer(obeyed, "bool"))
        )
        if not obeyed[0]:
            return (
                f"the bee is busy or at home, or {flight.land} is neither its hive nor a plant in its sight"
            )
        engine.changed("fly", **given)
    return ""
