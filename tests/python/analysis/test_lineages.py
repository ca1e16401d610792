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


def test_the_price_equation_knows_fathers_who_died_before_the_run():
    sim = ecosim.Simulation("forest", seed=0)
    whole = sim.fork().run(seconds=300)
    sim.step(2000)
    late = sim.run(seconds=100)
    rabbits = late.pedigree.query("species == 'rabbit' and father >= 0")
    assert not rabbits["father"].isin(late.pedigree.index).all()
    expected = analysis.price(whole, "rabbit", "speed", start=200)
    assert analysis.price(late, "rabbit", "speed") == pytest.approx(expected)
