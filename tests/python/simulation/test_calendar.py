import pickle
from datetime import date

import pandas as pd
import pytest
from typer.testing import CliRunner
from wildlife_runs import simulation, valley, whole_run

import ecosim
from ecosim.cli import app
from ecosim.runs.recording import recording_of
from ecosim.scenarios import clock
from ecosim.simulation import forecast
from ecosim.simulation.recorder import Recorder
from ecosim.storage import store

DAY = 86400.0


def test_seconds_are_exact_for_long_steps_and_for_short_ones():
    assert all(clock.time_after(steps, DAY) == steps * 86400 for steps in range(1000))
    assert clock.time_after(3, 0.1) == 0.3


def test_a_run_ends_on_a_date():
    sim = simulation()
    run = sim.run(until=date(1960, 3, 1))
    assert (
        (sim.date, sim.time)
        == (pd.Timestamp("1960-03-01"), 60 * DAY)
        == (run.frame(index=-1).date, run.frame_times[-1])
    )
    assert repr(sim).startswith("<Simulation at 1960-03-01,")
    with pytest.raises(ecosim.ScenarioError, match="already at 1960-03-01, and until is 1960-02-01"):
        sim.run(until="1960-02-01")
    for argument in ("until", "seconds"):
        with pytest.raises(ecosim.ScenarioError, match="30 s, which is less than a step of 1 day"):
            simulation().run(**{argument: 30})


def test_yearly_hooks_and_harvests_keep_their_dates_for_centuries():
    keys = {"model": "wildlife", "start": "2001-03-01", "dt": "1 day", "duration": "1 year"}
    keys |= {"world": {"size": 1000, "cell_size": 250}, "species.moose.count": 300}
    sim, seen = (
        ecosim.Simulation(keys | {"interventions": [{"at": "11-01", "kill": {"count": 1}}]}, seed=1),
        [],
    )
    hook = ecosim.every(lambda sim: seen.append(sim.date), seconds="1 year")
    run = sim.run(until="2281-03-01", hooks=hook, record=ecosim.Record(counts="10 years", frames=None))
    assert [f"{day:%Y-%m-%d}" for day in seen] == [f"{year}-03-01" for year in range(2002, 2282)]
    assert list(run.changes["date"].dt.strftime("%Y-%m-%d")) == [
        f"{year}-11-01" for year in range(2001, 2281)
    ]
    assert run.hooks == [("<lambda>", "1 year")]


@pytest.mark.parametrize(("start", "days"), [("2001-03-01", 1), ("2000-02-29", 1), ("1999-07-01", 7)])
def test_whole_years_keep_to_the_calendar_for_rules_drivers_samples_and_hooks_alike(start, days):
    keys = {"model": "wildlife", "start": start, "dt": days * DAY, "world": {"size": 1000, "cell_size": 250}}
    keys |= {"species.moose.count": 60, "drivers.years": {"value": "years + 1", "every": "1 year"}}
    keys |= {"processes.cull": {"every": "1 year", "when": "id == years - 2", "kill": "culled"}}
    seen, record = [], ecosim.Record(counts="1 year", frames="20 years")
    hook = ecosim.every(lambda sim: seen.append(sim.date), seconds=365.25 * DAY)
    due = pd.DatetimeIndex([pd.Timestamp(start) + pd.DateOffset(years=years) for years in range(61)])
    run = ecosim.Simulation(keys, seed=1).run(until=due[-1], record=record, hooks=hook)
    counted = run.populations.index
    assert abs(counted - due).max() <= pd.Timedelta(days=days / 2)
    assert list(counted[1:]) == seen == list(run.events["date"])
    assert list(run.drivers["years"]) == list(range(1, 62))
    assert list(run.scenario.dates(run.frame_times)) == list(counted[::20])


def test_a_yearly_rule_fires_with_the_chance_of_a_year():
    keys = {"model": "wildlife", "dt": "7 days", "world.size": 1000, "species.moose.count": 4000}
    sim = ecosim.Simulation(
        keys | {"processes.cull": {"every": "2 years", "rate": "survival(0.5)", "kill": "culled"}}, seed=1
    )
    sim.step(110)
    assert sim.counts()["moose"] == pytest.approx(1000, abs=110)


def test_a_bare_number_of_days_or_years_is_not_taken_for_seconds():
    with pytest.raises(ecosim.ScenarioError, match="hook print is 365 s, which is less than a step"):
        simulation().run(hooks=ecosim.every(print, seconds=365))
    with pytest.raises(ecosim.ScenarioError, match=r"^duration is 60 s, which is less than a step"):
        valley().replace({"duration": 60})
    with pytest.warns(ecosim.ScenarioWarning, match="dt: is 7 s"):
        ecosim.Simulation({"model": "wildlife", "dt": 7, "world.size": 10}, seed=1)


def test_the_bar_and_the_status_speak_in_dates(capsys):
    hook = ecosim.every(lambda sim: sim.stop("enough"), seconds="1 year")
    assert (
        simulation().run(duration="10 years", hooks=hook, progress=True).status
        == "stopped at 1961-01-01: enough"
    )
    assert "/10 years" in capsys.readouterr().err


def test_a_limit_stops_a_run_on_a_date():
    with pytest.warns(RuntimeWarning, match=r"stopped at 1961-\d\d-\d\d: \d+ animals"):
        simulation(max_animals=40, **{"species.moose.breeding.litter": 5}).run()


def test_a_harvest_can_ask_what_was_crossed():
    cull = {"at": "5 days", "kill": {"when": "crossed(road) and browse > 0"}}
    keys = {"layers.road.value": "1900 * m < x < 2200 * m", "species.moose.count": 300}
    taken = simulation(interventions=[cull], **keys).run(duration="5 days").events.query("cause == 'removed'")
    assert 0 < len(taken) < 100
    assert taken["x"].between(1000, 3250).all()


def test_a_column_cannot_take_the_name_of_a_date():
    with pytest.raises(ecosim.ScenarioError, match="is a built-in column's name"):
        simulation(**{"columns.birth_date.heritable": True})


def test_a_large_run_is_announced_with_a_remedy_in_days(monkeypatch, capsys):
    monkeypatch.setattr(forecast, "LARGE", 0)
    monkeypatch.setattr(forecast, "_SMALL", 0)
    simulation().run(duration="1 year")
    assert 'Record(frames="300 days")' in capsys.readouterr().err


def test_the_forecast_of_counts_and_frames_is_what_a_steady_run_takes():
    sim = simulation(interventions=[], **{"species.moose.mortality": None})
    engine = sim._engine
    with engine, Recorder(engine, None) as recorder:
        sizes = forecast.sampled_bytes(engine, recorder, 140, in_file=False)
    kept = recording_of(sim.run(duration="140 days")).store
    for group in ("counts", "frames"):
        taken = sum(kept.read(path).nbytes for path in kept.growth() if path.startswith(group))
        assert sizes[group] == pytest.approx(taken, rel=0.02)


def test_what_a_record_leaves_unset_suits_the_model():
    record = whole_run().record
    assert (record.counts, record.frames, record.genes) == (7 * DAY, 30 * DAY, 30 * DAY)
    assert {"condition", "home_x", "boldness"} < set(whole_run().frame(index=0).animals)
    assert set(whole_run().events["kind"]) == {"birth", "death", "mating", "leaving", "settling"}
    given = pickle.loads(pickle.dumps(ecosim.Record(counts=1.0, events=("birth", "death", "mating"))))
    run = simulation().run(duration="3 days", record=given)
    assert (len(run.populations), run.record.frames, run.record.events) == (4, 30 * DAY, given.events)


def test_all_events_are_those_of_the_model():
    every = ecosim.Record(events="all")
    assert {"feeding", "settling"} < set(simulation().run(duration="1 day", record=every).record.events)
    thesis = ecosim.Simulation("testing-ground", seed=1).run(seconds=1, record=every)
    assert thesis.record.events == ("feeding", "mating", "death", "birth", "growth", "decay")


def test_a_copy_has_the_same_future(tmp_path):
    sim = simulation()
    sim.run(until="1960-11-01")
    sim.save(tmp_path / "saved.h5")
    copies = sim.fork(), pickle.loads(pickle.dumps(sim)), ecosim.Simulation.load(tmp_path / "saved.h5")
    for one in (sim, *copies):
        assert one.run().deaths.iloc[-1].equals(whole_run().deaths.iloc[-1])
        assert one.digest() == sim.digest()


def test_a_replay_goes_by_date():
    again = whole_run().replay("1961-10-20", "1961-11-20")
    assert len(again.frame_times) == 32
    expected = whole_run().frame(time="1961-10-22")
    assert again.frame(time=expected.date).animals.to_pandas().equals(expected.animals.to_pandas())


def test_a_run_that_failed_resumes_to_the_same_tables(tmp_path):
    fails = [True]

    def hook(sim):
        if sim.date.year == 1962 and fails:
            raise RuntimeError(fails.pop())

    options = {"out": tmp_path / "run.h5", "hooks": ecosim.every(hook, seconds="1 year")}
    with pytest.raises(RuntimeError):
        simulation().run(**options, checkpoint_every=0)
    with simulation().run(**options, record=ecosim.Record(), resume=True) as run:
        for name in ("populations", "deaths", "food", "events", "pedigree", "changes"):
            pd.testing.assert_frame_equal(getattr(run, name), getattr(whole_run(), name))
        assert run.frame(index=-1).forage.to_pandas().equals(whole_run().frame(index=-1).forage.to_pandas())


def test_each_model_goes_by_its_own_version(tmp_path, monkeypatch):
    thesis = ecosim.Simulation("testing-ground", seed=1).run(seconds=1)
    run, now = whole_run(), store.lib
    simulation().save(tmp_path / "saved.h5")
    results = ecosim.sweep(valley(), duration="1 day", workers=0)

    class Later:
        es_model_version = now.es_model_version
        es_wildlife_version = staticmethod(lambda: 99)

    monkeypatch.setattr(store, "lib", Later)
    assert thesis.replay().model_version == ecosim.model_version
    assert simulation().run(duration="1 day").model_version == 99
    with pytest.raises(ecosim.StateError, match="this ecosim has 99"):
        run.replay()
    with pytest.raises(ecosim.ScenarioError, match="version 99 cannot repeat"):
        results.repeat(0)
    with pytest.warns(RuntimeWarning, match="goes on under 99"):
        ecosim.Simulation.load(tmp_path / "saved.h5")


def test_the_command_runs_to_a_date_and_sums_up_by_date(tmp_path):
    (tmp_path / "valley.toml").write_text(valley().to_toml())
    out = tmp_path / "run.h5"
    command = ["run", str(tmp_path / "valley.toml"), "-o", str(out), "--until", "1961-01-01", "--genes", "0"]
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert "1960-01-01 to 1961-01-01 in steps of 1 day" in result.output
    assert "harvest" in result.output
    assert "thirst" not in result.output
    with ecosim.open(out) as run:
        assert (run.record.counts, run.record.frames, run.record.genes) == (7 * DAY, 30 * DAY, None)
    assert CliRunner().invoke(app, [*command, "--resume"], catch_exceptions=False).output == result.output
