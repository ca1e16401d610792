"""The user's own rules and series."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from formula_tools import by_id, herd, write
from scipy import optimize, stats
from steered import BEES, small

import ecosim


def test_rules_run_in_the_order_written_after_the_stages_and_before_interventions():
    rules = {"z": {"set.a": "a + 1"}, "b": {"set": {"a": "a * 10", "b": "age / dt", "c": "count_near(km)"}}}
    cull = {"at": 0.2, "kill": {"species": "rabbit", "count": 4}}
    sim = herd(10, {"processes": rules, "interventions": [cull]})
    sim.step(2)
    np.testing.assert_allclose([sim.animals[name] for name in "abc"], np.tile([[110], [2], [9]], 6), 1e-6)


def test_a_rule_reads_the_state_before_it_for_all_rows_at_once():
    rule = {
        "when": "count_near(km, other.a == a - 1) > 0",
        "set": {"a": "b", "b": "a", "c": "sum_near(other.b, km)"},
    }
    sim, order = herd(1500, {"processes.swap": rule}), np.arange(1500)
    write(sim.animals, a=sim.animals["id"] - sim.animals["id"].min(), b=-1)
    sim.step()
    np.testing.assert_array_equal(by_id(sim, "a"), np.where(order, -1, 0))
    np.testing.assert_array_equal(by_id(sim, "b"), np.where(order, order, -1))
    np.testing.assert_array_equal(by_id(sim, "c"), np.where(order, -1499, 0))


def test_a_chance_is_no_condition():
    with pytest.raises(ecosim.ScenarioError, match=r"processes\.p\.when: .*random\(\) < 0\.01"):
        herd(10, {"processes.p": {"when": "0.01", "set.a": 1}})


def test_a_timer_in_32_bits_warns_and_the_remedy_keeps_its_steps():
    keys = {"columns.timer.default": 1, "processes.tick.set.timer": "timer + dt / year"}
    with pytest.warns(ecosim.ScenarioWarning, match=r'columns\.timer\.dtype: processes\.tick.*"float64"'):
        herd(1, keys)
    sim = herd(1, keys | {"columns.timer.dtype": "float64"})
    sim.step(100)
    assert sim.animals["timer"][0] - 1 == pytest.approx(10 / (365.25 * 86400))


def test_every_species_and_when_choose_the_rows_and_steps():
    rules = {
        "slow": {"every": "0.7 s", "species": "deer", "set": {"a": "a + 1", "b": "time / second"}},
        "both": {"species": ["deer", "rabbit"], "when": "id % 2", "set.c": "c + 1"},
    }
    sim = herd(10, {"species.deer.count": 10, "processes": rules})
    sim.step(25)
    deer = sim.animals["species"] == 1
    np.testing.assert_allclose(
        [sim.animals[name] for name in "abc"], [3 * deer, 2.1 * deer, sim.animals["id"] % 2 * 25]
    )


@pytest.mark.parametrize(
    ("rate", "every", "steps"), [(0, 0.1, 5), (2e-4, 0.1, 1000), (0.4, 2, 100), (3, 0.5, 50), (1e300, 0.1, 3)]
)
def test_a_rule_fires_with_the_chance_of_its_rate(rate, every, steps):
    rules = {
        name: {"rate": f"{rate} / second", "every": f"{every} s", f"set.{name}": f"{name} + 1"}
        for name in "ab"
    }
    sim = herd(10_000, {"processes": rules}, side=400)
    sim.step(steps)
    tries, chance = 10_000 * round(steps * 0.1 / every), -np.expm1(-rate * every)
    assert stats.binomtest(int(sim.animals["a"].sum()), tries, chance).pvalue > 1e-3
    if 0 < chance < 1:
        assert abs(np.corrcoef(sim.animals["a"], sim.animals["b"])[0, 1]) < 0.04


def test_a_tiny_chance_is_not_rounded_up():
    """With 24 bits, a draw of 0 would come about eight times in these 1.3e8 tries."""
    rules = {f"r{i}": {"rate": "1e-12 / second", "set.a": 1} for i in range(128)}
    sim = herd(1000, {"processes": rules})
    sim.step(1000)
    assert not sim.animals["a"].any()


def test_a_well_mixed_epidemic_reaches_the_final_size_of_theory():
    """A case lasts 1 s on average, so R0 is 2. The size varies by 0.91 / sqrt(N) (Ball 1986)."""
    count, seeds, sizes = 600, 24, []
    rules = {
        "catch": {
            "when": "a == 0",
            "rate": f"2 / second * count_near(km, other.a == 1) / {count}",
            "set.a": 1,
        },
        "recover": {"when": "a == 1 and b", "rate": "survival(0.9) * year / dt", "set.a": 2},
        "ripen": {"set.b": "a == 1"},
    }
    for seed in range(seeds):
        sim = herd(count, {"processes": rules}, seed=seed)
        write(sim.animals, a=np.arange(count) < 18, b=np.arange(count) < 18)
        while (sim.animals["a"] == 1).any():
            sim.step(20)
        sizes.append((sim.animals["a"] == 2).mean())
    expected = optimize.brentq(lambda size: 1 - size - 0.97 * np.exp(-2 * size), 0.1, 1)
    assert np.mean(sizes) == pytest.approx(expected, abs=3 * 0.91 / np.sqrt(count * seeds))


OWN = {
    "flag": {"dtype": "bool"},
    "stage": {"dtype": "uint8", "labels": ["young", "old"]},
    "debt": {"dtype": "int32", "range": [-5, 0]},
    "share": {"range": [0, 0.3]},
    "gene": {"heritable": True, "range": [0, 1]},
    "single": {},
}


@pytest.mark.parametrize(
    ("column", "text", "value"),
    [
        *(("flag", text, value) for text, value in (("id >= 0", 1), (True, 1))),
        *(("stage", text, 1) for text in ("old", '"old" if id >= 0 else "young"')),
        *(
            ("debt", -5, -5),
            ("share", 0.3, 0.3),
            ("gene", 0.5, 0.5),
            ("single", -3e38, -3e38),
            ("a", 1e300, 1e300),
        ),
        *(("hunger", 50, 50), ("age", "2 minutes", 120), ("speed", "7.2 * km / hour", 2), ("x", "50 m", 50)),
        *(("hunger_rate", "6 / minute", 0.1), ("state", "Idle", 0)),
    ],
)
def test_setting_a_column_does_what_an_edit_does(column, text, value):
    rules = {"mine": {"when": "time < 1.5 * dt", "set": {column: text}}}
    ruled, edited = (herd(30, {"columns": OWN, "processes": one}, speed=1) for one in (rules, {}))
    edited.step()
    write(
        edited.animals, **{column: edited.animals.labels("state").index(text) if column == "state" else value}
    )
    edited.step(200)
    ruled.step(201)
    assert ruled.digest() == edited.digest()


@pytest.mark.parametrize(
    ("column", "value"),
    [("debt", 1), ("debt", -6), ("share", 0.31), ("gene", -0.1), ("hunger", 101), ("x", -1), ("x", 1e4)],
)
def test_what_an_edit_refuses_a_rule_cannot_set(column, value):
    settings = {"a": 1, column: f"{value} * m" if column == "x" else value}
    sim = herd(5, {"columns": OWN, "processes.mine": {"when": "time < 1.5 * dt", "set": settings}})
    with pytest.raises(ecosim.ScenarioError):
        write(sim.animals, **{column: value})
    with pytest.raises(ecosim.ScenarioError, match=rf"processes.mine.set(.{column})?: .*id \d"):
        sim.step()
    sim.step()
    assert not sim.animals["a"].any()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"rate": "(p - a) / second"}, "rate: must be at least 0, but is -1"),
        ({"when": "sqrt(p - a)"}, "when: is NaN"),
        ({"when": "count_near((p - a) * m) > 99"}, "when: a radius is negative or NaN"),
        (
            {"set": {"b": 1, "flag": "0.5 * (a > p)"}},
            "set.flag: must be a whole number from 0 to 1, but is 0.5",
        ),
        ({"set.single": "1e39 * (a > p)"}, "set.single: must be from .*, but is 1e[+]39"),
        ({"set.b": 1, "deposit.scent": "1 / (a <= p)"}, "deposit.scent: must be from .*, but is inf"),
        ({"set": {"hunger": 1, "x": "x + km * (a > p)"}}, "set: is refused"),
        ({"steer": [1, "log(p - a)"]}, r"steer\[1\]: is NaN"),
    ],
)
def test_a_bad_value_stops_the_run_and_loses_nothing(tmp_path, keys, words):
    changes = {"columns": OWN, "parameters.p": 99, "layers.scent.value": 0}
    changes["interventions"] = [{"at": 3, "set": {"parameters.p": 6}}]
    changes["processes.mine"] = keys if {"rate", "when"}.isdisjoint(keys) else keys | {"set.c": 1}
    sim = herd(2500, changes, side=200, threads=2)
    write(sim.animals, a=7 * np.isin(np.arange(2500), [1700]))
    culprit = sim.animals["id"][1700]
    with pytest.raises(
        ecosim.ScenarioError, match=f"processes.mine.{words} for id {culprit} .* 3.1 s"
    ) as fault:
        sim.run(seconds=9, out=tmp_path / "run.h5")
    assert {"a = 7", "p = 6"} <= set(str(fault.value).partition("with ")[2].partition(";")[0].split(", "))
    with ecosim.open(tmp_path / "run.h5") as run:
        assert "processes.mine" in run.status
        assert run.populations.index[:4].tolist() == [0, 1, 2, 3]
    sim.set({"parameters.p": 99})
    twin = sim.fork()
    assert sim.step(5) or twin.step(5) or sim.digest() == twin.digest()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"drivers.d.value": "1 / (time < 2.5 * second)"}, "drivers.d.value: must be finite, but is inf"),
        (
            {"layers.s": {"value": 1, "decay": "(2.4 - time / second) / day"}},
            "layers.s.decay: must be finite",
        ),
        ({"series.s.mean": "sqrt(2.5 - time / second)"}, "series.s.mean: is NaN for id"),
        (
            {"layers.s.distance_to": "sqrt(3 - time / second - x / km)", "series.s.mean": "s"},
            r"layers.s.distance_to: is NaN for the cell at \(",
        ),
    ],
)
def test_a_bad_driver_layer_or_series_leaves_the_records(tmp_path, changes, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        herd(5, changes).run(seconds=9, out=tmp_path / "run.h5")
    with ecosim.open(tmp_path / "run.h5") as run:
        assert run.populations.index[:3].tolist() == [0, 1, 2]
        assert len(run.series) + len(run.drivers) >= 3 or "decay" in words


def test_a_fault_in_a_rule_skips_no_intervention():
    rule = {"when": "time < 1.5 * dt", "set.hunger": -1}
    sim = herd(
        5, {"processes.mine": rule, "interventions": [{"at": 0.1, "spawn": {"species": "deer", "count": 2}}]}
    )
    with pytest.raises(ecosim.ScenarioError):
        sim.step(3)
    sim.step()
    assert sim.counts()["deer"] == 2


def test_kills_are_recorded_under_their_cause():
    rules = {
        "plague": {
            "when": "id % 10 == floor(time / second) and id % 10 < 3",
            "kill": "plague",
            "deposit.bones": 1,
        },
        "hunt": {"species": "deer", "every": "4 s", "kill": "hunted", "carcass": False},
        "frail": {"when": "id % 10 == 9", "species": "rabbit", "kill": "age"},
    }
    sim = herd(50, {"species.deer.count": 20, "processes": rules, "layers.bones.value": 0})
    run = sim.run(seconds=5)
    deaths = run.deaths_by_cause
    assert deaths["rabbit", "plague"].tolist() == [0, 10, 15, 15, 15, 15]
    assert deaths["deer", "hunted"].tolist() == [0, 0, 0, 0, 14, 14]
    assert not deaths.xs("removed", axis=1, level="cause").any(axis=None)
    last = run.deaths.iloc[-1]
    assert last[last > 0].to_dict() == {
        ("rabbit", "age"): 5,
        ("rabbit", "removed"): 15,
        ("deer", "removed"): 20,
    }
    assert "plague" not in run.deaths.columns.unique("cause")
    for table in (run.events, run.pedigree):
        assert table["cause"].value_counts()[["plague", "hunted", "age"]].tolist() == [21, 14, 5]
    assert (len(sim.carcasses), sim.layers["bones"].sum(), len(sim.animals)) == (26, 21, 30)


def test_a_rule_that_moves_animals_kills_those_that_it_chose():
    rule = {"when": "id % 3 == 0", "set.y": "190 * m - y / 2", "kill": "moved"}
    sim = herd(3000, {"processes.mine": rule}, side=200)
    ids = np.sort(sim.animals["id"])
    sim.step()
    np.testing.assert_array_equal(by_id(sim, "id"), ids[ids % 3 != 0])


def test_a_released_run_has_its_deaths_by_cause(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats" / "1" / "files.zip") as files:
        path = files.extract("run.h5", tmp_path)
    with ecosim.open(path) as run:
        last, events = run.deaths_by_cause.iloc[-1], run.events
        expected = events[events["kind"] == "death"].groupby(["species", "cause"], observed=True).size()
        assert last[last > 0].to_dict() == expected.to_dict()
        assert set(expected.index.unique("cause")) - set(run.deaths.columns.unique("cause"))
        np.testing.assert_array_equal(run.deaths_by_cause.sum(axis=1), run.deaths.sum(axis=1))


@pytest.mark.parametrize("table", ["bushes", "carrots", "carcasses", "bees", "hives", "flowers"])
def test_rules_go_over_any_table(table):
    rules = {
        "die": {"when": "id % 20 == 0", "kill": "age"},
        "mark": {"table": table, "set.mark": "x / m + id"},
    }
    if table != "carcasses":
        rules["clear"] = {"table": table, "every": "1 s", "kill": "cleared"}
    changes = {"columns.mark": {"table": table, "dtype": "float64"}, "processes": rules}
    sim = ecosim.Simulation(small(**BEES | changes | {"food.carrots.count": 5}), seed=1)
    sim.step(9)
    rows = getattr(sim, table)
    assert len(rows) > 0
    np.testing.assert_array_equal(rows["mark"], rows["x"].astype(float) + rows["id"])
    ids = rows["id"]
    sim.step()
    assert np.isin(rows["id"], ids).any() == (table == "carcasses")  # bushes blossom again at once
    sim.step(5)


def test_a_rule_over_a_table_that_is_not_in_use_does_nothing():
    sim = herd(
        3, {"processes.mine": {"table": "bees", "kill": "cold"}, "series.bees": {"table": "bees", "count": 1}}
    )
    assert sim.run(seconds=1).series["bees"].tolist() == [0, 0]


@pytest.mark.parametrize("every", ["0.1 s", "3 s"])
def test_steering_sets_the_direction_until_the_rule_next_runs(every):
    rule = {"every": every, "when": "a > 0", "steer": ["-3 * p * m", "4 * p * m"]}
    sim = herd(200, {"processes.go": rule, "parameters.p": 1}, side=400, speed=2)
    rng = np.random.default_rng(1)
    write(sim.animals, a=sim.animals["id"] % 2, x=rng.uniform(150, 250, 200), y=rng.uniform(150, 250, 200))
    steered = by_id(sim, "a") > 0

    def moves(steps):
        before = np.column_stack([by_id(sim, axis) for axis in "xy"])
        sim.step(steps)
        return np.column_stack([by_id(sim, axis) for axis in "xy"]) - before

    sim.step(30)
    moved = moves(100)
    np.testing.assert_allclose(moved[steered], np.tile([-12, 16], (100, 1)), atol=0.01)
    assert np.hypot(*moved[~steered].mean(0)) < 5
    sim.set({"parameters.p": 0})
    sim.step(30)
    assert np.isclose(moves(100)[steered], [-12, 16], atol=0.01).all(1).mean() < 0.05


def test_steering_leads_nobody_off_the_land():
    sim = ecosim.Simulation(small(**{"processes.go.steer": [1, 0.2]}), seed=1)
    for _ in range(100):
        sim.step(10)
        assert not sim.evaluate('ground in ["water", "blocked"] or not 0 <= x <= 200 * m').any()


def test_series_equal_numpy_and_mix_with_logged_ones():
    series = {
        "mean a": {"mean": "a"},
        "far": {"sum": "x", "species": "deer", "when": "a > 0"},
        "some": {"count": "floor(a)"},
        "nobody": {"mean": "a", "when": 0},
        "bushes": {"table": "bushes", "count": 1},
    }
    changes = {"species.deer.count": 1500, "series": series, "processes.shake.set.a": "normal()"}
    sim, expected = herd(1500, changes, speed=1, threads=2), []

    def note(sim):
        a, x, deer = sim.animals["a"], sim.animals["x"].astype(float), sim.animals["species"] == 1
        expected.append(
            [a.mean(), x[deer & (a > 0)].sum(), np.count_nonzero(np.floor(a)), np.nan, 30, sim.time]
        )
        sim.log("logged", sim.time)

    found = sim.run(seconds=3, hooks=ecosim.every(note, seconds=1)).series
    assert list(found) == [*series, "logged"]
    np.testing.assert_allclose(found.iloc[-3:], expected[-3:], rtol=1e-11)
    with pytest.raises(ecosim.ScenarioError, match="has a series 'far' already"):
        sim.log("far", 1)


def test_only_the_values_of_parameters_can_be_set():
    sim = herd(
        3, {"parameters": {"p": 1, "q": 2}, "processes.mine.set.a": "10 * p + q + d", "drivers.d.value": 100}
    )
    sim.set({"parameters": {"q": 4, "p": 3}})
    for changes in (
        {"parameters.r": 1},
        {"parameters.p": None},
        {"parameters.p": np.nan},
        {"processes.mine.when": 0},
    ):
        with pytest.raises(ecosim.ScenarioError, match=next(iter(changes)).partition(".")[0]):
            sim.set(changes)
    for one in (sim.fork(), sim):
        one.step()
        assert one.animals["a"].tolist() == [134] * 3
