import csv
import gc

import numpy as np
import pandas as pd
import pytest
from sweep_tools import GRID, SMALL, assert_same, small_sweep

import ecosim


def test_every_label_leads_to_the_numbers_of_that_run_done_alone():
    scenario = SMALL.replace({"duration": 200})
    results = small_sweep(scenario=scenario)
    table, labelled, series = results.to_pandas(), results.to_xarray(), results.to_pandas("population")
    assert labelled.population.dims == (*GRID, "replicate", "time", "species")
    assert table.filter(like="extinction_time").notna().any(axis=None)
    for _, row in table.iterrows():
        point = {key: row[key] for key in GRID}
        sim = ecosim.Simulation(scenario.replace(point), seed=row.seed)
        run, found = sim.run(), labelled.sel(point | {"replicate": row.replicate})
        assert (row.status, row.digest, row.end_time, found.seed) == ("complete", sim.digest(), 200, row.seed)
        np.testing.assert_array_equal(found.population, run.populations)
        np.testing.assert_array_equal(found.gene_mean.values.ravel(), run.genes["mean"])
        own = series[(series.point == row.point) & (series.replicate == row.replicate)]
        for species, alive in run.populations.items():
            assert own[own.species == species].population.tolist() == alive.tolist()
            assert row[f"final_population.{species}"] == alive.iloc[-1]
            assert row[f"births.{species}"] == run.births[species].iloc[-1]
            gone = alive.index[alive == 0].min() if alive.iloc[0] else np.nan
            np.testing.assert_equal(row[f"extinction_time.{species}"], gone)
        for (species, cause), dead in run.deaths.iloc[-1].items():
            assert row[f"deaths.{species}.{cause}"] == found.deaths.sel(species=species, cause=cause) == dead


def test_seeds_depend_only_on_the_sweeps_seed_and_the_replicate():
    def seeds(**options):
        table = small_sweep(seconds=0, **options).to_pandas()
        assert (table.groupby("replicate").seed.nunique() == 1).all()
        return table.seed.unique().tolist()

    assert seeds() == seeds(design={"dt": [0.2]}, replicates=3)[:2]
    assert not set(seeds()) & set(seeds(seed=6))
    assert seeds(seed=1) == [194497488845653, 4312083022043]  # published results rest on these


def test_own_measures_of_every_shape():
    def measure(run):
        wolves = run.scenario.species["wolf"].count
        return {
            "wolves": np.int32(wolves),
            "maybe": wolves or None,
            "word": f"w{wolves}",
            "nested": {"flag": wolves > 0},
            "ragged": list(range(wolves)),
            "peak": run.populations.max(),
            "berries": run.food["berries"],
            "seed": "mine",
            "births": -1,
        }

    results = small_sweep({"species.wolf.count": [0, 3]}, replicates=1, seconds=3, measure=measure)
    table, labelled = results.to_pandas(), results.to_xarray().isel(replicate=0)
    columns = ["wolves", "word", "nested.flag", "peak.wolf", "measure.seed", "births"]
    assert table[columns].iloc[1].tolist() == [3, "w3", True, 3, "mine", -1]
    np.testing.assert_equal(table.maybe.tolist(), [np.nan, 3])
    np.testing.assert_equal(labelled.ragged.values, [[np.nan] * 3, [0, 1, 2]])
    assert labelled.berries.dims == ("species.wolf.count", "time")
    with pytest.raises(ecosim.UnknownNameError, match="did you mean 'berries'"):
        results.to_xarray("beries")


def test_points_with_other_species_and_durations_line_up():
    design = [{"species.deer": None, "duration": 2}, {"species.deer": {"count": 7}, "duration": 1}]
    deer, wolf = (
        small_sweep(design, replicates=1).to_xarray().population.sel(species=name, replicate=0).values
        for name in ("deer", "wolf")
    )
    np.testing.assert_equal(deer, [[np.nan] * 3, [7, 7, np.nan]])
    np.testing.assert_equal(wolf, [[1, 1, 1], [1, 1, np.nan]])


def test_no_state_passes_from_one_run_to_the_next():
    calls = []
    results = small_sweep(seconds=0, measure=lambda run: {"calls": calls.append(1) or len(calls)})
    assert set(results.to_pandas().calls) == {1}


def test_a_run_is_repeated_from_the_folder_alone(tmp_path):
    def setup(sim):
        sim.spawn("bear", 3)

    heights = tmp_path / "heights.npy"
    np.save(heights, np.add.outer(np.arange(40.0), np.arange(50.0)) / 10)
    for number, elevation in enumerate((heights, np.load(heights))):
        scenario = SMALL.replace({"world.elevation": elevation, "world.water_level": 1})
        design = {"world.water_level": [1, 2]} if number else {"species.wolf.count": [1, 2]}
        small_sweep(design, scenario, setup=setup, out=tmp_path / f"{number}")
    heights.unlink()
    for results in (ecosim.open(tmp_path / "0"), ecosim.open(tmp_path / "1")):
        sim = results.simulation(1, 1, setup=setup)
        assert sim.run().populations.bear.iloc[0] == 4
        assert sim.digest() == results.to_pandas().digest[3]
    with pytest.raises(ecosim.ScenarioError, match="setup="):
        results.simulation(1, 1)


def test_run_files_are_kept_on_request(tmp_path):
    results = small_sweep({"species.wolf.count": [1, 5]}, seconds=3, keep_runs=True, out=tmp_path)
    with results.run(1, 1) as run:
        assert (run.seed, run.populations.wolf.iloc[0]) == (results.to_pandas().seed[3], 5)
        assert len(run.frame_times) == 4


def test_a_sweep_without_a_folder_can_be_saved_and_leaves_nothing(tmp_path):
    results = small_sweep(seconds=1)
    results.save(tmp_path / "kept")
    assert_same(ecosim.open(tmp_path / "kept"), results)
    scratch = results.contents.folder
    del results
    gc.collect()
    assert not scratch.exists()


def test_names_stay_text_in_csv_files(tmp_path):
    results = small_sweep(
        {"description": ["=1+1", 'å, "b"\nc']}, replicates=1, seconds=0, measure=lambda run: {"@x": -2.5}
    )
    results.to_csv(tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["description"], row["'@x"]) for row in rows] == [("'=1+1", "-2.5"), ('å, "b"\nc', "-2.5")]
    assert pd.read_csv(tmp_path / "t.csv").seed.tolist() == results.to_pandas().seed.tolist()
    with pytest.raises(ecosim.OutputExistsError):
        results.to_csv(tmp_path / "t.csv")


@pytest.mark.filterwarnings("ignore:.*runs failed")
@pytest.mark.parametrize("name", ["deaths", "final_population", "population"])
@pytest.mark.parametrize("by_species", [False, True])
def test_an_own_measure_never_mixes_with_the_default_of_its_name(name, by_species):
    def measure(run):
        value = -1 / run.scenario.species["wolf"].count
        return {name: run.populations.iloc[-1] * 0 + value if by_species else value}

    results = small_sweep({"species.wolf.count": [0, 1]}, replicates=1, seconds=2, measure=measure)
    np.testing.assert_equal(results.to_pandas()[f"{name}.deer" if by_species else name].values, [np.nan, -1])
    failed, complete = results.to_xarray()[name]
    assert failed.isnull().all()
    assert (complete == -1).all()
