import itertools
import pickle
import tomllib
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

import ecosim
from ecosim.scenarios import schedule
from ecosim.scenarios.interventions import Intervention

DAY = 86400.0
WORLD = {"base": "testing-ground", "start": "1960-06-01", "parameters": {"quota": 2.5}}


def days_of(count, *, start="1960-06-01", **keys):
    """Of the first turns of one intervention, with steps of a day."""
    one = Intervention.model_validate({"kill": {}} | keys)
    turns = schedule.turns(SimpleNamespace(dt=DAY, start=start, interventions=[one]))
    return [str(date.fromisoformat(start) + timedelta(step)) for step, _ in itertools.islice(turns, count)]


@pytest.mark.parametrize(
    "keys", [{"at": "11-01"}, *({"at": date(1960, 11, 1), "every": every} for every in ("year", "1 year"))]
)
def test_a_yearly_turn_keeps_its_date_for_centuries(keys):
    assert days_of(500, **keys) == [f"{year}-11-01" for year in range(1960, 2460)]


@pytest.mark.parametrize(
    ("keys", "days"),
    [
        ({"at": "1975-03-01"}, ["1975-03-01"]),
        ({"at": "100 years"}, ["2060-06-01"]),
        ({"at": "05-31"}, ["1961-05-31", "1962-05-31", "1963-05-31", "1964-05-31"]),
        ({"at": "06-01", "every": "2 years"}, ["1960-06-01", "1962-06-01", "1964-06-01", "1966-06-01"]),
        ({"at": "02-29"}, ["1961-02-28", "1962-02-28", "1963-02-28", "1964-02-29"]),
        ({"at": "11-01", "until": date(1961, 11, 1)}, ["1960-11-01", "1961-11-01"]),
        ({"at": "1960-11-01T06:00", "every": "year", "until": "1961-11-01"}, ["1960-11-01", "1961-11-01"]),
        ({"at": "1 day", "every": "week", "until": "15 days"}, ["1960-06-02", "1960-06-09", "1960-06-16"]),
        ({"at": 0, "every": "365 days"}, ["1960-06-01", "1961-06-01", "1962-06-01", "1963-06-01"]),
        ({"at": "12 hours", "every": "day"}, ["1960-06-01", "1960-06-02", "1960-06-03", "1960-06-04"]),
    ],
)
def test_turns_fall_on_the_days_that_are_asked_for(keys, days):
    assert days_of(4, **keys) == days


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"at": "1959-01-01"}, r"\[0\]\.at: 1959-01-01 is before the start, 1960-06-01"),
        ({"at": "02-30"}, r"\[0\]\.at: must be a month and a day"),
        ({"at": "1961-02-29"}, r"\[0\]\.at: must be a date"),
        ({"at": "autumn"}, r"\[0\]\.at: must be a number of seconds, a time"),
        ({"at": "1/11/1961"}, r"\[0\]\.at: must be a number of seconds, a time"),
        ({"at": "11-01", "until": 1990}, "until: must be a date such as"),
        ({"at": -1}, r"\[0\]\.at: must be at least 0"),
        ({"at": "11-01", "until": "1960-10-31"}, r"until: .* before its first time, 1960-11-01"),
        ({"at": "11-01", "every": "week"}, "every: must be whole years"),
        ({"at": 1, "until": "1 year"}, "until: has no effect without `every`"),
        ({"at": 1, "every": "1 ms"}, "every: 1 ms is shorter than a step"),
        ({"at": 1, "every": "0 years"}, "every: must be more than 0"),
        ({"at": 1, "every": 5}, "every: must be a time with its unit"),
        ({"at": 1, "kill": {"when": "agee > 1"}}, r"\[0\]\.kill\.when: .*agee"),
        ({"at": 1, "kill": {"when": "age > 2"}}, r"\[0\]\.kill\.when: .*a time"),
        ({"at": 1, "kill": {"species": "bushes", "when": "pregnant"}}, r"\[0\]\.kill\.when: .*pregnant"),
        ({"at": 1, "kill": {"count": "qouta"}}, "kill.count must be a number or the name .* 'quota'"),
        ({"at": 1, "kill": {"count": "quota"}}, "with parameters.quota as its count, kill.count: .* whole"),
        ({"at": 1, "kill": {"share": "quota"}}, "kill.share: must be at most 1"),
    ],
)
def test_an_intervention_that_cannot_happen_is_refused(keys, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        ecosim.scenario(WORLD | {"interventions": [{"kill": {}} | keys]})


def test_a_date_needs_a_start():
    with pytest.raises(ecosim.ScenarioError, match="needs a `start`"):
        ecosim.scenario({"interventions": [{"at": "2005-01-01", "kill": {}}]})


def test_a_date_past_the_duration_draws_a_warning():
    with pytest.warns(
        ecosim.ScenarioWarning, match=r"interventions\[0\] has no effect: it is due on 1960-11-01"
    ):
        ecosim.scenario({"start": "1960-06-01", "interventions": [{"at": "11-01", "kill": {}}]})


def test_dates_and_repeats_survive_toml_and_pickles():
    text = """start = 1960-06-01
    duration = 10
    parameters.released = 3
    interventions = [
        { at = 1960-06-01T00:00:02, every = "3 s", until = 1970-01-01, kill = { when = "age > second" } },
        { at = "5 s", spawn = { species = "carrots", count = "released" } },
    ]"""
    scenario = ecosim.scenario(tomllib.loads(text) | {"base": "dynamic"})
    steps = round(1 / scenario.dt)
    assert scenario.schedule() == [(2 * steps, 0), (5 * steps, 0), (5 * steps, 1), (8 * steps, 0)]
    assert (
        ecosim.scenario(tomllib.loads(scenario.to_toml())) == scenario == pickle.loads(pickle.dumps(scenario))
    )
