"""Wildlife scenarios that are legal, but cannot work as they read. docs/pitfalls.md explains each."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim._base.units import DAY
from ecosim.engine.engine import Engine
from ecosim.engine.formulas import Compiler, run_query
from ecosim.expressions.formula import Formula, names_in
from ecosim.scenarios import WildlifeScenario, clock
from ecosim.scenarios.plan import Query
from ecosim.scenarios.traps import Trap
from ecosim.scenarios.wildlife.habits import WildPlan
from ecosim.scenarios.wildlife.species import WildSpecies

_FINEST_STEP = 2**-24 * 50  # of the map's side: 32-bit places then alter a step by up to 2 %
_SHORTEST_STEP = 60  # s; a smaller number was probably meant as hours or days
_TOLERATED_ROUNDING = 0.25
_MIDDLES = [
    (30.4 * month + 15, 100 * month + 115) for month in range(12)
]  # of months: the day of the year, the date
_SAMPLE = 32


@dataclass(frozen=True)
class _Species:
    """One species, and what its formulas give for some of its living animals."""

    engine: Engine
    scenario: WildlifeScenario
    plan: WildPlan
    name: str

    @property
    def keys(self) -> WildSpecies:
        return self.scenario.species[self.name]

    def trap(self, kind: str, key: str, text: str) -> Trap:
        return Trap(kind, f"species.{self.name}.{key}", text)

    def nodes(self, *programs: str) -> list[int]:
        return [
            one.node for program in programs for one in self.plan.habits[self.name].programs.get(program, ())
        ]

    def reads(self, nodes: Iterable[int]) -> set[tuple[str, object]]:
        """The operation and detail of all that some nodes are computed from."""
        graph = self.plan.graph
        return {(graph.nodes[number].op, graph.nodes[number].detail) for number in graph.reach(nodes)}

    def is_set_by_rule(self, column: str) -> bool:
        return any(column in (process.set or ()) for process in self.scenario.processes.values())

    def values(self, nodes: list[int]) -> NDArray[np.float64]:
        """By node and animal. There are none where a formula fails, which the step will report."""
        g, animals = self.plan.graph, self.engine.tables["animals"]
        if None not in (constants := [g.value_of(node) for node in nodes]):
            return np.array(constants, float)[:, None]
        code = list(self.scenario.species).index(self.name)
        last = np.flatnonzero(animals.view("species") == code)[:_SAMPLE].max(initial=-1)
        own = g.node("equal", g.node("column", detail="species"), g.constant(code))
        early = g.node("at_most", g.node("row"), g.constant(last))
        query = Query(
            "animals", (Formula("", g.node("and", own, early)),), values=tuple(Formula("", n) for n in nodes)
        )
        try:
            with self.engine as handle:
                return run_query(handle, Compiler(self.plan, self.engine.tables, self.engine.terrain), query)[
                    1
                ]
        except ScenarioError:
            return np.empty((len(nodes), 0))


def _step_lengths(one: _Species) -> Iterator[Trap]:
    if (movement := one.keys.movement) is None:
        return
    shape, scale, _ = one.nodes("kernel")
    key = "movement.radius" if movement.radius else "movement.length"
    means = (
        np.array([movement.radius])
        if movement.radius
        else one.values([one.plan.graph.node("multiply", shape, scale)])[0]
    )
    side = max(one.engine.terrain.size)
    if len(means) and means.min() > side:
        text = f"a step of about {means.min():,.0f} m is longer than the map ({side:,.0f} m)"
        yield one.trap("long steps", key, f"{text}; shorten it and the interval, or use a larger world")
    if len(means) and 0 < means.max() < _FINEST_STEP * side:
        text = f"32-bit places round a step of {means.max():.2g} m on a map of {side:,.0f} m"
        yield one.trap("short steps", key, f"{text}; move at a longer interval, or use a smaller world")


def _substituted(one: _Species, node: int, replacements: Mapping[int, int]) -> int:
    return reduce(lambda root, pair: one.plan.graph.substitute(root, *pair), replacements.items(), node)


def _best_surpluses(one: _Species) -> NDArray[np.float64] | None:
    """Intake less need on the richest patch, by month and animal. None if it cannot be foreseen."""
    g, patches, forage = one.plan.graph, one.engine.tables["forage"], list(one.scenario.forage)
    rates, need = one.nodes("grazing")[: len(one.keys.eats)], one.nodes("body")[1]
    surplus = g.node("subtract", reduce(lambda a, b: g.node("add", a, b), rates), need)
    surplus = g.substitute(surplus, g.node("column", detail="need"), need)
    first, richest = lib.ES_TERRAIN_RASTERS + len(one.scenario.layers), {}
    for number in g.reach([surplus]):
        if g.nodes[number].op == "raster" and (kind := int(str(g.nodes[number].detail)) - first) >= 0:
            richest[number] = g.constant(patches.view("capacity")[patches.view("kind") == kind].max())
    capacities = [formulas[0].node for name in forage for formulas in one.plan.forage[name].values()]
    surplus = _substituted(one, surplus, richest)
    if not _is_foreseeable(one, surplus) or not _is_steady(one, capacities):
        return None
    day, date = (
        g.node("input", detail=index) for index in (lib.ES_INPUT_DAY_OF_YEAR, lib.ES_INPUT_MONTH_DAY)
    )
    months = [_substituted(one, surplus, {day: g.constant(a), date: g.constant(b)}) for a, b in _MIDDLES]
    hungry = [g.substitute(node, g.node("column", detail="condition"), g.zero) for node in months]
    return np.asarray(np.maximum(*np.split(one.values(months + hungry), 2)))


def _is_steady(one: _Species, nodes: list[int]) -> bool:
    return all(op != "input" or detail in one.plan.parameter_inputs for op, detail in one.reads(nodes))


def _is_foreseeable(one: _Species, node: int) -> bool:
    known = (*one.plan.parameter_inputs, lib.ES_INPUT_DAY_OF_YEAR, lib.ES_INPUT_MONTH_DAY)
    return not any(
        op in ("raster", "gradient", "other", "random") or (op == "input" and detail not in known)
        for op, detail in one.reads([node])
    )


def _hunger(one: _Species) -> Iterator[Trap]:
    if one.keys.energy is None or one.keys.hunts or one.is_set_by_rule("reserve"):
        return
    if not one.keys.eats:
        if one.plan.graph.value_of(one.nodes("body")[1]) != 0:
            text = "it neither grazes nor hunts, so every animal will starve; add `grazes` or `hunts`"
            yield one.trap("no food", "energy", text)
        return
    surpluses = _best_surpluses(one)
    if surpluses is not None and surpluses.size and (best := surpluses.mean(axis=0).max()) < -1e-9:
        when = "in every month" if surpluses.max() < 0 else "over the year"
        yield one.trap(
            "intake",
            "energy.grazes",
            f"even on the richest patch, intake is below `need` {when}, by {-best * DAY / 1e6:.3g} MJ a day,"
            " so every animal will starve; raise it or the forage's capacity, or lower `need`",
        )


def _loneliness(one: _Species) -> Iterator[Trap]:
    breeding, groups = one.keys.breeding, one.keys.groups
    if breeding is None or (breeding.radius is not None and groups.breeders != "pair"):
        return
    has_company = groups.start_size > 1 or any(founder.group is not None for founder in one.keys.table or ())
    remedy = "" if groups.breeders == "pair" else "breeding.radius, "
    young_leave = groups.leaving is None and breeding.weaning < one.scenario.duration
    if has_company and young_leave and groups.joining is None:
        text = "a female mates only within her group, and the young leave it at weaning, so none will breed"
        text += f" but the founders; set {remedy}groups.joining, or groups.leaving = 0"
        yield one.trap("lone young", "breeding", text)
    if not has_company and groups.joining is None:
        text = "a female mates only within her group, and every group is a loner, so none will breed"
        yield one.trap("no mates", "breeding", f"{text}; set {remedy}groups.joining or groups.start_size")


def _rounded_gestation(one: _Species) -> Iterator[Trap]:
    dt, seconds = one.scenario.dt, one.keys.breeding.gestation if one.keys.breeding else 0
    if abs((rounded := int(seconds / dt + 0.5) * dt) - seconds) > _TOLERATED_ROUNDING * seconds:
        text = f"is rounded to whole steps, as {clock.length_text(one.scenario, rounded)}; shorten dt"
        yield one.trap("gestation", "breeding.gestation", text)


def _homelessness(one: _Species) -> Iterator[Trap]:
    reads_home = ("column", "settled") in one.reads(one.nodes("selection"))
    if reads_home and one.keys.groups.settling is None and not one.is_set_by_rule("home_x"):
        text = "it reads the home, but no group ever settles, so distance_home is 0; set groups.settling"
        yield one.trap("no home", "movement.selection", text)


def _counted_crossings(one: _Species) -> Iterator[Trap]:
    movement, dt = one.keys.movement, one.scenario.dt
    if movement is None or not movement.interval or movement.interval < 1.5 * dt:
        return
    for cause, source in one.keys.mortality.items():
        if "crossed" in str(source) and "dt" in names_in(cause, source):
            text = (
                "crossed(...) holds in every step until the next move, so a chance / dt counts several times"
            )
            yield one.trap("crossings", f"mortality.{cause}", f"{text}; divide by the movement's interval")


def wildlife_traps(engine: Engine, scenario: WildlifeScenario) -> Iterator[Trap]:
    assert engine.habits is not None
    if scenario.dt < _SHORTEST_STEP:
        text = f"is {scenario.dt:g} s, but the rules are made for steps of an hour to a week"
        yield Trap("seconds", "dt", f'{text}; a bare number is seconds, so write "1 day"')
    for name in scenario.species:
        one = _Species(engine, scenario, engine.habits.plan, name)
        for find in (
            _step_lengths,
            _hunger,
            _loneliness,
            _rounded_gestation,
            _homelessness,
            _counted_crossings,
        ):
            yield from find(one)
