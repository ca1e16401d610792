import json
import pickle

import numpy as np
import pandas as pd
import pytest
from wildlife_runs import simulation, whole_run

import ecosim
from ecosim import analysis
from ecosim.analysis.ledger import ledger_of

DAY = 86400
START = pd.Timestamp("1960-01-01")


@pytest.fixture
def run():
    return whole_run()


@pytest.mark.parametrize("name", ["populations", "births", "deaths", "food", "series", "drivers"])
def test_counts_are_weekly_and_by_date(run, name):
    index = getattr(run, name).index
    assert index.name == "date"
    assert list(index) == [*pd.date_range(START, "1963-01-01", freq="7D"), pd.Timestamp("1963-01-01")]


@pytest.mark.parametrize(
    ("name", "seconds", "dates"),
    [
        *((name, "time", "date") for name in ("events", "genes", "changes")),
        ("pedigree", "born", "birth_date"),
        ("pedigree", "died", "death_date"),
    ],
)
def test_long_tables_have_seconds_and_dates(run, name, seconds, dates):
    table = getattr(run, name)
    assert table[seconds].nunique() > 2
    np.testing.assert_array_equal((table[dates] - START).dt.total_seconds(), table[seconds])


def test_deaths_are_by_the_causes_of_the_scenario(run):
    last = run.deaths.iloc[-1]["moose"]
    assert list(last.index) == ["starvation", "predation", "natural", "lightning", "harvest"]
    assert last["harvest"] == 6
    assert last[last > 0].to_dict() == run.pedigree["cause"].astype(object).value_counts().to_dict()
    start, gains, deaths, end = ledger_of(run)
    assert (start + sum(gains.values()) - deaths.sum(axis=1)).equals(end.astype(np.int64))


def test_a_cause_from_python_gets_a_column():
    sim = simulation()
    sim.kill(sim.animals["id"][:3])
    assert sim.run(duration="1 day").deaths["moose", "removed"].tolist() == [3, 3]


def test_a_harvest_takes_whom_it_names_on_its_day(run):
    taken = run.pedigree.query("cause == 'harvest'")
    assert set(taken["death_date"].dt.strftime("%m-%d")) == {"11-01"}
    assert set(taken["sex"]) == {"male"}
    assert (taken["died"] - taken["born"]).min() > 2 * 365.25 * DAY


def test_food_is_the_energy_in_the_patches(run):
    forage = run.frame(index=-1).forage
    assert run.food["browse"].iloc[0] == pytest.approx(800e6 * 800)
    assert run.food["browse"].iloc[-1] == pytest.approx(np.sum(forage["amount"] * forage["area"]), rel=1e-5)


def test_there_are_no_states_or_bushes(run):
    with pytest.raises(ecosim.ScenarioError, match="no states"):
        _ = run.states
    assert len(run.frame(index=0).bushes) == 0


def test_frames_and_tracks_go_by_date(run):
    frame = pickle.loads(pickle.dumps(run.frame(time="1960-03-03")))
    assert (frame.date, frame.time) == (pd.Timestamp("1960-03-01"), 60 * DAY)
    assert repr(frame).startswith("<Frame at 1960-03-01:")
    assert run.track(frame.animals["id"][0]).loc["1960-03-01", "x"] == frame.animals["x"][0]
    assert list(run.layers["snow"]["date"].dt.year) == [1960, 1963]


@pytest.mark.parametrize(
    ("time", "words"),
    [
        ("1970-01-01", "from 1960-01-01 to 1963-01-01, not 1970-01-01"),
        ("1950-01-01", "1960-01-01 or later, not 1950-01-01"),
        ("1961-13-01", "time must be a date"),
        ("spring", "time must be a date such as"),
        (1961, "1961 s, which is less than a step"),
    ],
)
def test_a_moment_outside_the_run_is_refused_by_date(run, time, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        run.frame(time=time)


def test_the_released_are_alive_in_the_run_only_once_they_arrive(run):
    for day in ("1962-10-26", "1962-11-02"):
        alive = analysis.alive_at(run, day)["species"].value_counts()
        assert alive.to_dict() == run.populations.loc[day].to_dict()
    carriers = analysis.carriers(run, "wolf", "boldness", times=["1962-11-01", "1962-11-02"])
    assert carriers.sum(axis=1).to_dict() == {pd.Timestamp("1962-11-01"): 0, pd.Timestamp("1962-11-02"): 4}


def test_the_price_equation_adds_up_and_refuses_arrivals(run):
    terms = analysis.price(run, "moose", "boldness", start="1960-06-01")
    assert terms["selection"] + terms["transmission"] == pytest.approx(terms["change"])
    assert analysis.descendants(run)["children"].sum() >= run.births["moose"].iloc[-1] > 0
    immigrating = simulation(**{"species.moose.immigration": "20 / year"}).run(duration="1 year")
    with pytest.raises(ecosim.ScenarioError, match="arrived after 1960-01-01"):
        analysis.price(immigrating, "moose", "boldness")


def test_exports_have_dates_in_iso_form_past_the_year_2262(tmp_path):
    run = simulation(start="2400-01-01", interventions=[]).run(duration="30 days")
    assert "states" not in [path.stem for path in run.export(tmp_path)]
    run.export(tmp_path, tables=["animals", "forage", "layers.snow"])
    run.export(tmp_path, format="json")
    for name in ("populations", "deaths", "animals", "forage", "layers.snow"):
        assert pd.read_csv(tmp_path / f"{name}.csv")["date"].iloc[-1] == "2400-01-31"
    assert json.loads((tmp_path / "populations.json").read_text())[1]["date"] == "2400-01-08"
    founder = json.loads((tmp_path / "pedigree.json").read_text())[0]
    assert (founder["birth_date"][:3], len(founder["birth_date"]), founder["death_date"]) == ("239", 10, None)
