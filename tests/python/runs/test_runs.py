from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import with_formulas
from steered import HOOKS, assert_same_files, eventful, small

import ecosim
from ecosim.runs.recording import recording_of

EVERYTHING = ecosim.Record(counts=0.5, frames=1, genes=5, columns="all", events="all")
TABLES = (
    "populations",
    "births",
    "deaths",
    "states",
    "food",
    "events",
    "genes",
    "pedigree",
    "series",
    "colonies",
    "pollination",
    "trips",
    "visits",
    "changes",
)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    sim = ecosim.Simulation(eventful(), seed=3)
    path = tmp_path_factory.mktemp("run") / "run.h5"
    with sim.run(seconds=120.3, out=path, record=EVERYTHING, hooks=HOOKS) as run:
        yield sim, run


def test_a_run_in_memory_equals_one_in_a_file(recorded, tmp_path):
    in_memory = ecosim.Simulation(eventful(), seed=3).run(seconds=120.3, record=EVERYTHING, hooks=HOOKS)
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(in_memory, name), getattr(recorded[1], name))
    in_memory.save(tmp_path / "run.h5")
    assert_same_files(tmp_path / "run.h5", recorded[1].path)


def test_the_last_frame_is_the_simulation(recorded):
    sim, run = recorded
    frame = run.frame(index=-1)
    assert (frame.time, frame.counts(), frame.totals()) == (sim.time, sim.counts(), sim.totals())
    assert frame.scenario == sim.scenario != run.scenario
    for name in ("animals", "bushes", "carrots", "carcasses", "bees", "hives", "flowers"):
        stored, live = getattr(frame, name), getattr(sim, name)
        assert all(np.array_equal(stored[column], live[column], equal_nan=True) for column in stored)
    assert run.frame_times.tolist() == [*range(121), 120.3]


def test_counts_events_frames_and_pedigree_agree_at_every_time(recorded):
    _, run = recorded
    events, pedigree = run.events, run.pedigree
    assert {"disease", "culled", "predation"} <= set(events["cause"])
    for time in run.frame_times[::7]:
        alive = pedigree[(pedigree["born"] <= time) & ~(pedigree["died"] <= time)]
        assert sorted(run.frame(time=time).animals["id"]) == list(alive.index)
        assert run.populations.loc[time].sum() == len(alive)
        assert run.deaths.loc[time].sum() == ((events["kind"] == "death") & (events["time"] <= time)).sum()
    deaths = events[events["kind"] == "death"].set_index("id")
    assert (pedigree["cause"][deaths.index] == deaths["cause"]).all()


def test_a_track_and_gene_statistics_match_the_frames(recorded):
    _, run = recorded
    animals = run.frame(time=100).animals.to_pandas()
    youngest = animals.loc[animals["id"].idxmax()]
    assert run.track(youngest["id"]).loc[100.0, "x"] == youngest["x"]
    row = run.genes.query("time == 100 and species == 'wolf' and gene == 'resistance'").iloc[0]
    values = animals.query("species == 'wolf'")["resistance"]
    assert (row["mean"], row["sd"]) == pytest.approx((values.mean(), values.std(ddof=0)))


def test_the_file_is_plain_and_describes_itself(recorded):
    with h5py.File(recorded[1].path) as file:
        assert (file.attrs["format"], file.attrs["seed"], file["status"][()]) == (
            "ecosim-run",
            3,
            b"complete",
        )
        assert file["frames/animals/x"].attrs["units"] == "m"
        cause = file["events/cause"]
        names = [*cause.attrs["labels"], *file[cause.attrs["more_labels"]].asstr()]
        assert [names[code] for code in cause[()]] == list(recorded[1].events["cause"])
        for name, length in zip(file["commit"].attrs["datasets"], file["commit"], strict=True):
            assert len(file[name]) == length


def test_recording_changes_no_result_and_what_is_off_says_so():
    sim, bare = ecosim.Simulation(small(), seed=1), ecosim.Simulation(small(), seed=1)
    run = sim.run(seconds=20, record=ecosim.Record(frames=None, events=None))
    bare.step(200)
    assert sim.digest() == bare.digest()
    with pytest.raises(ecosim.ScenarioError, match=r"Record\.events was off"):
        _ = run.events
    with pytest.raises(ecosim.ScenarioError, match="did you mean 'hunger'"):
        sim.run(seconds=1, record=ecosim.Record(columns=["hungr"]))
    assert sim.run(seconds=1).status == "complete"


def test_changes_and_series_from_before_and_within_a_run_are_logged():
    def tend(sim):
        sim.set_goals(sim.spawn("deer"), x=1, y=1)
        sim.log("größe", sim.time)
        sim.log("größe", -1)

    sim = ecosim.Simulation(small(), seed=1)
    with sim.animals.edit("hunger") as hunger:
        hunger += 5
    sim.log("early", True)
    run = sim.run(seconds=1, hooks=ecosim.every(tend, seconds=1))
    assert run.changes.to_numpy().tolist() == [
        [0, "edit", "python", {"table": "animals", "columns": ["hunger"]}],
        [1, "spawn", "hook tend", {"species": "deer", "count": 1, "first_id": 104}],
        [1, "goals", "hook tend", {"count": 1}],
    ]
    assert run.series.fillna(9).reset_index().to_numpy().tolist() == [[0, 1, 9], [1, 9, 1], [1, 9, -1]]
    assert list(run.series) == ["early", "größe"]
    assert sim.run(seconds=1).series.empty


def test_changes_between_runs_are_counted_once_there_are_too_many_to_list():
    sim = ecosim.Simulation("testing-ground", seed=1)
    for _ in range(1100):
        sim.spawn("carrots")
    changes = sim.run(seconds=0).changes
    assert len(changes) - 1 + changes["detail"].iloc[-1]["count"] == 1100
    assert changes["kind"].iloc[-1] == "unlisted"


def test_a_run_stops_at_max_animals_and_says_why(tmp_path):
    sim = ecosim.Simulation({"base": "forest", "max_animals": 104, "species.wolf.eats": ["berries"]}, seed=1)
    with pytest.warns(RuntimeWarning, match="max_animals"):
        run = sim.run(out=tmp_path / "run.h5")
    with run:
        assert "max_animals = 104" in run.status
        assert run.populations.iloc[-1].sum() > 104


def bytes_read(action):
    def so_far():
        return int(Path("/proc/self/io").read_text().split()[1])

    before = so_far()
    action()
    return so_far() - before


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="the system does not count bytes read")
def test_one_frame_or_track_reads_a_small_part_of_a_large_file(tmp_path):
    changes = {"world.cell_size": 8, "species.rabbit.count": 60_000, "food.bushes.count": 0}
    sim = ecosim.Simulation(ecosim.scenario("plains").replace(changes), seed=1)
    sim.step(40)
    sim.run(seconds=4, out=tmp_path / "large.h5", record=ecosim.Record(frames=0.1)).close()
    size = (tmp_path / "large.h5").stat().st_size
    with ecosim.open(tmp_path / "large.h5") as run:
        frame = bytes_read(lambda: run.frame(time=6).animals.to_pandas())
        track = bytes_read(lambda: np.testing.assert_equal(len(run.track(50_000)), 41))
    assert 0 < frame < size / 12
    assert 0 < track < size / 2


@pytest.mark.parametrize("carcass", [True, False])
def test_a_rules_victims_are_drawn_as_bodies_only_if_it_leaves_a_carcass(carcass):
    run = with_formulas.run(
        {"processes.plague": {"when": "id < 3 and risk", "kill": "end", "carcass": carcass}}
    )
    assert sorted(recording_of(run).deaths_between(0, 1)["id"]) == [0, 1, 2] * carcass
