"""The units of a scenario's series."""

from ecosim.scenarios import Scenario
from ecosim.scenarios.plan import Plan


def series_units(scenario: Scenario) -> dict[str, str]:
    """As on an axis. A count is in its table's rows, such as "animals", and a plain number has none."""
    queries = Plan(scenario).series if scenario.series else {}
    return {
        name: query.table if scenario.series[name].kind() == "count" else query.values[0].dimension.symbol()
        for name, query in queries.items()
    }
