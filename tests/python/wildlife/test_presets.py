"""Short runs of the presets. docs/populations.md has their figures over many seeds."""

import shutil

import numpy as np
import pandas as pd
import pytest
from checkout import ROOT

import ecosim
from ecosim import analysis
from ecosim.sweeps.sweep_file import read_sweep_file
from scripts import preset_figures

EXAMPLES = ROOT / "docs" / "examples"
SURVIVAL = [0.9, 0.96, 0.96, 0.96, 0.95, 0.94, 0.97, 0.98, 0.94, 0.94, 0.88, 0.82, 0.84, 0.76, 0.64]
DAUGHTERS = [0, 0, 0.09, 0.2, 0.24, 0.21, 0.21, 0.22, 0.22, 0.22, 0.21, 0.23, 0.25, 0.19, 0.14]


def run_of(preset, changes, **record):
    record = ecosim.Record(**{"frames": None, "genes": None, "events": None} | record)
    return ecosim.Simulation(ecosim.scenario(preset).replace(changes), seed=1, threads=1).run(record=record)


def test_red_deer_have_the_life_table_of_rum():
    changes = {"species.deer": {"count": 12_000, "movement": None}, "dt": "4 days", "duration": "4 years"}
    run = run_of("red-deer", changes)
    growth = analysis.growth(run, "deer")
    assert growth.growth_factor == pytest.approx(1.066, abs=0.008)
    assert growth.realised_factor == pytest.approx(1.066, abs=0.01)
    assert growth.generation_time == pytest.approx(8.36, abs=0.25)
    table = analysis.life_table(run, "deer").iloc[1:16]
    assert (abs(table["survival"] - SURVIVAL) < 2 / np.sqrt(table["exposure"])).all()
    around_births = analysis.life_table(run, "deer", classes=[0, *(f"{n + 0.5} years" for n in range(16))])
    table = around_births.iloc[1:16]
    assert (abs(table["fecundity"] - DAUGHTERS) < 1.6 / np.sqrt(table["exposure"])).all()


def test_hares_rise_and_crash_with_the_lynx_behind():
    counts = run_of("hare-lynx", {"duration": "12 years"}, pedigree=False).populations
    hares, lynx = (counts[name][counts.index.month == 3].resample("YS").mean() for name in ("hare", "lynx"))
    peak = hares.iloc[:9].idxmax()
    assert hares[peak] > 4 * hares.iloc[0]
    assert hares[peak] > 2 * hares[peak:].min()
    assert lynx.idxmax() >= peak


def test_the_measure_of_a_cycle_finds_a_long_lag():
    years = np.arange(40)
    waves = {name: 2 + np.cos(2 * np.pi * (years - lag) / 12) for name, lag in (("hare", 0), ("lynx", 5))}
    cycle = preset_figures.cycle(pd.DataFrame(waves, pd.date_range("1980-03-01", periods=40, freq="YS-MAR")))
    assert [cycle[name] for name in ("period", "fold", "lag", "closest_lag")] == pytest.approx([12, 3, 5, 5])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("preset", "dt"), [("red-deer", "12 hours"), ("hare-lynx", "1 day"), ("reintroduction", "1 day")]
)
def test_a_shorter_step_keeps_the_moves_and_draws_no_warning(preset, dt):
    scenario = ecosim.scenario(preset)
    for one in (scenario, scenario.replace({"dt": dt})):
        ecosim.Simulation(one, seed=1, threads=1).close()
        assert all((kind.movement.interval or 0) >= scenario.dt for kind in one.species.values())


def test_released_wolves_settle_hunt_and_die_on_the_road():
    changes = {"species.wolf.count": 24, "parameters.road_risk": 0.2, "duration": "2 years"}
    run = run_of("reintroduction", changes, frames="1 year", events=["death"])
    start = run.frame(index=0).animals.to_pandas().query("species == 'wolf'")
    assert len(start) == 24
    assert (start["y"] > 20_000).all()
    assert len(analysis.territories(run, "wolf")) >= 2
    assert analysis.kill_rates(run, "wolf", "elk")["kills"].sum() > 50
    assert run.deaths["wolf", "traffic"].iloc[-1] > 0


def test_the_zion_example_gives_a_risk_for_each_number_released(real_rasters, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "nlcd.tif").symlink_to(real_rasters / "nlcd.tif")
    arguments = read_sweep_file(tmp_path / "zion-sweep.toml").arguments
    results = ecosim.sweep(**arguments | {"replicates": 1, "duration": "60 days", "workers": 0})
    risks = analysis.extinction_risk(results, "wolf", threshold=3, times="60 days")
    assert risks["species.wolf.count"].tolist() == [2, 4, 8, 16]
    assert risks["risk"].iloc[[0, 2, 3]].tolist() == [1, 0, 0]
    assert results.simulation(0).terrain.size == pytest.approx((33_830, 42_840), rel=0.001)
