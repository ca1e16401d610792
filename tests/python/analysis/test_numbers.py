import math
from pathlib import Path

import numpy as np
import pytest

import ecosim
from ecosim import analysis


def test_the_pedigree_knows_who_was_alive_in_each_frame(forest):
    for time in (0, 137, 300):
        assert sorted(analysis.alive_at(forest, time).index) == sorted(forest.frame(time=time).animals["id"])
    counted = analysis.carriers(forest, "rabbit", "speed", times=forest.populations.index)
    assert counted.columns.tolist() == [4, 5.5, 7]
    assert counted.sum(axis=1).tolist() == forest.populations["rabbit"].tolist()


def test_many_values_of_a_gene_fall_into_intervals_that_lose_nobody():
    run = ecosim.Simulation(ecosim.scenario("forest").replace({"mutation_rate": 1}), seed=1).run(seconds=150)
    counted = analysis.carriers(run, "rabbit", "speed", times=[0, 150])
    assert len(counted.columns) == 8
    assert counted.sum(axis=1).tolist() == run.populations["rabbit"].iloc[[0, -1]].tolist()


def test_descendants_equal_a_plain_search(forest, monkeypatch):
    monkeypatch.setattr("ecosim.analysis.lineages._ROOTS_AT_ONCE", 11)
    monkeypatch.setattr("ecosim.analysis.lineages._MARKS_AT_ONCE", 7)
    pedigree, table = forest.pedigree, analysis.descendants(forest)
    assert len(table) == forest.populations.iloc[0].sum()
    assert table["descendants"].is_monotonic_decreasing
    assert (table["descendants"] > table["children"]).any()
    for founder, row in table.iterrows():
        family = {founder}
        for child, mother, father in pedigree[["id", "mother", "father"]].to_numpy():
            family |= {child} if mother in family or father in family else set()
        assert row["descendants"] == len(family) - 1
        assert row["living"] == pedigree.loc[list(family - {founder}), "died"].isna().sum()


def test_the_price_equation_refuses_an_extinct_species():
    run = ecosim.Simulation(ecosim.scenario("forest").replace({"species.bear.count": 0}), seed=1).run(
        seconds=1
    )
    with pytest.raises(ecosim.Error, match="no bear was alive"):
        analysis.price(run, "bear", "speed")


def test_intervals_match_textbook_values():
    assert analysis.mean_of([1, 2, 3, 4, 5, math.nan]) == pytest.approx((3, 1.0368, 4.9632, 5), abs=1e-4)
    assert analysis.share_of([True] * 18 + [False] * 2) == pytest.approx((0.9, 0.699, 0.972, 20), abs=1e-3)
    shown = [str(analysis.mean_of(values)) for values in ([], [2], [2, 2], [1, 2, 3, 4, 5])]
    assert shown == ["no data", "2 (no interval)", "2 [2, 2]", "3.0 [1.0, 5.0]"]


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


def test_constants_print_with_all_their_whole_digits():
    shown = [str(analysis.mean_of(values)) for values in ([12345] * 3, [123456], [0.1] * 3)]
    assert shown == ["12345 [12345, 12345]", "123456 (no interval)", "0.1 [0.1, 0.1]"]


def test_the_price_equation_knows_fathers_who_died_before_the_run():
    sim = ecosim.Simulation("forest", seed=0)
    whole = sim.fork().run(seconds=300)
    sim.step(2000)
    late = sim.run(seconds=100)
    rabbits = late.pedigree.query("species == 'rabbit' and father >= 0")
    assert not rabbits["father"].isin(late.pedigree.index).all()
    expected = analysis.price(whole, "rabbit", "speed", start=200)
    assert analysis.price(late, "rabbit", "speed") == pytest.approx(expected)
