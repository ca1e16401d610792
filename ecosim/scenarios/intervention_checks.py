"""The checks of a scenario's interventions against the rest of it."""

from collections.abc import Iterator
from typing import Protocol

from ecosim._base.errors import brief, suggest
from ecosim.expressions import dates
from ecosim.expressions.syntax import FormulaError
from ecosim.scenarios import clock, schedule
from ecosim.scenarios.fields import at_key, problem
from ecosim.scenarios.formulas import Choice
from ecosim.scenarios.interventions import Intervention, Kill
from ecosim.scenarios.plan import Plan, Query
from ecosim.scenarios.vocabulary import HasFormulas
from ecosim.tables.codes import check_cause


class HasSchedule(HasFormulas, schedule.HasInterventions, clock.HasClock, Protocol):
    """What of a `Scenario` its interventions depend on."""

    @property
    def duration(self) -> float: ...
    def kinds(self) -> dict[str, tuple[str, int]]: ...


def victim_queries(scenario: HasSchedule, plan: Plan, index: int) -> dict[str, Query]:
    """For each table in which an intervention kills by a formula, the rows for which that holds."""
    kill: Kill | None = scenario.interventions[index].kill
    if kill is None or kill.when is None:
        return {}
    kinds = scenario.kinds()
    tables = ["animals"] if kill.species is None else [kinds[name][0] for name in kill.species]
    choices = {table: Choice.model_validate({"table": table, "when": kill.when}) for table in tables}
    return {table: plan.query(f"interventions[{index}].kill", one) for table, one in choices.items()}


def with_victim_formulas(scenario: HasSchedule, plan: Plan) -> Plan:
    """The plan, which now also holds the `when` of every kill."""
    for index in range(len(scenario.interventions)):
        victim_queries(scenario, plan, index)
    return plan


def _check_names(scenario: HasSchedule, one: Intervention, key: str) -> None:
    kinds = scenario.kinds()
    named = {"spawn": (one.spawn.species,) if one.spawn else (), "kill": one.kill and one.kill.species}
    for part, names in named.items():
        for name in set(names or ()) - set(kinds):
            raise problem(f"{key}.{part}.species", f"unknown species {brief(name)}; {suggest(name, kinds)}")
    if one.spawn and kinds[one.spawn.species][0] == "bees":
        raise problem(f"{key}.spawn.species", "bees come with a hive; name one")
    if one.spawn and one.spawn.sex and kinds[one.spawn.species][0] != "animals":
        raise problem(f"{key}.spawn.sex", f"{one.spawn.species} have none")
    if one.fly and "bees" not in kinds:
        raise problem(f"{key}.fly", "this scenario has no hives, and so no bees")
    with at_key(f"{key}.kill"):
        check_cause(one.kill.cause if one.kill else "removed")


def check_interventions(scenario: HasSchedule) -> None:
    """Within a validator."""
    for index, one in enumerate(scenario.interventions):
        key = f"interventions[{index}]"
        _check_names(scenario, one, key)
        schedule.check_times(scenario, index)
        with at_key(key):
            clock.refuse_stray_number(scenario, "`at`", one.at)
            one.with_amounts(scenario.parameters)
    try:
        if any(one.kill and one.kill.when is not None for one in scenario.interventions):
            with_victim_formulas(scenario, Plan(scenario))
    except FormulaError as error:
        raise problem(error.key, error.reason) from None


def late_interventions(scenario: HasSchedule) -> Iterator[tuple[str, str]]:
    """The key of each that the calendar puts past the duration, and the words for that."""
    for index, one in enumerate(scenario.interventions):
        if isinstance(one.at, str) or clock.is_dated(scenario):
            first = next(schedule.times_of(one, scenario.start))
            if round(first / scenario.dt) > round(scenario.duration / scenario.dt):
                due, end = (dates.date_text(scenario.dates(time)) for time in (first, scenario.duration))
                yield f"interventions[{index}]", f"it is due on {due}, and the duration ends on {end}"
