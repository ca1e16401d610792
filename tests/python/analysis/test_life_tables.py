"""A staged thesis run, whose table can be worked out by hand, and wildlife with rates that are known."""

import math

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import chi2

import ecosim
from ecosim import analysis

YEAR = 365.25 * 86400
BRIEF = ecosim.Record(frames=None, genes=None, events=None)


@pytest.fixture(scope="module")
def staged():
    """Four rabbits from 0 s, and four from 6 s. Two die at the ages 1 and 5 s, and one leaves at 3 s."""
    sim = ecosim.Simulation({"world.size": 50, "dt": 0.1, "species.rabbit.count": 4}, seed=1)

    def script(sim):
        if sim.steps == 60:
            sim.spawn("rabbit", 4)
        if victim := {10: "cold", 50: "cold", 90: "moved"}.get(sim.steps):
            sim.kill(sim.animals["id"].max(), cause=victim)

    return sim.run(seconds=10, hooks=ecosim.every(script, steps=1), record=BRIEF)


def both_sexes(run, column, **options):
    tables = [analysis.life_table(run, "rabbit", sex=sex, **options)[column] for sex in ("female", "male")]
    return tables[0].add(tables[1], fill_value=0).tolist()


def test_each_animal_counts_at_the_ages_that_were_seen(staged):
    assert both_sexes(staged, "exposure", classes=[0, 2, 5]) == pytest.approx([15, 16, 10])
    assert both_sexes(staged, "deaths", classes=[0, 2, 5]) == [1, 2, 0]
    assert both_sexes(staged, "deaths", classes=[0, 2, 5], without="moved") == [1, 1, 0]
    assert both_sexes(staged, "exposure", classes=[0, 2, 5], start=4, stop=7) == pytest.approx([4, 3, 4])


def test_the_ages_of_the_living(staged):
    assert analysis.age_pyramid(staged, "rabbit", classes=4).sum(axis=1).to_dict() == {0: 0, 4: 3, 8: 2}
    table = analysis.age_structure(staged, "rabbit", times=[0, 5.9, 6], classes=[0, "3 s"])
    assert table.to_numpy().tolist() == [[4, 0], [0, 2], [4, 2]]


def test_the_ages_add_up_to_the_counts(forest):
    counts = forest.populations["rabbit"]
    assert (
        analysis.age_structure(forest, "rabbit", times=counts.index).sum(axis=1).tolist() == counts.tolist()
    )


def test_ages_that_were_edited_draw_a_warning():
    def make_old(sim):
        with sim.animals.edit("age") as age:
            age[:] = 50

    run = ecosim.Simulation("testing-ground", seed=1).run(seconds=1, hooks=ecosim.every(make_old, seconds=1))
    with pytest.warns(RuntimeWarning, match="ages were changed"):
        analysis.age_pyramid(run, "rabbit")


def test_a_run_too_short_to_see_whole_lives_says_so(forest):
    with pytest.warns(RuntimeWarning, match="no female was seen at the age of 150 seconds"):
        assert analysis.growth(forest, "rabbit", stop=150).unseen > 0.05


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"classes": 0.01}, "at least a step"),
        ({"classes": [1, 2]}, "begin with 0"),
        ({"classes": [0, 2, 1]}, "rise"),
        ({"classes": range(2000)}, "1,000 is the most"),
        ({"sex": "hind"}, "sex"),
        ({"without": "colt"}, "unknown cause"),
        ({"start": 5, "stop": 5}, "no female rabbit lived"),
    ],
)
def test_bad_options_are_refused(staged, options, words):
    with pytest.raises((ecosim.ScenarioError, ecosim.UnknownNameError), match=words):
        analysis.life_table(staged, "rabbit", **options)


# Wildlife

YOUNG, OLD, BIRTHS = 0.7, 0.4, 2.4  # a year: deaths before and after the age of 1, and births after it


@pytest.fixture(scope="module")
def invaded():
    """Founders and a stream of immigrants, all of them older than most natives get."""
    vole = {
        "count": 300,
        "age": "(2 + 3 * random()) * year",
        "immigration": "150 / year",
        "mortality.natural": f"({YOUNG} if age < year else {OLD}) / year",
        "breeding": {
            "maturity": "1 year",
            "rate": f"{BIRTHS} / year",
            "radius": "1 km",
            "gestation": 0,
            "litter": 1,
        },
    }
    keys = {
        "model": "wildlife",
        "dt": YEAR / 73,
        "world": {"size": 500, "cell_size": 100},
        "species.vole": vole,
    }
    return ecosim.Simulation(keys, seed=1).run(duration="7 years", record=BRIEF)


def test_old_founders_and_immigrants_do_not_bias_survival(invaded):
    table = analysis.life_table(invaded, "vole").iloc[:6]
    rates = np.array([YOUNG, *[OLD] * 5])
    variances = rates / table["exposure"]
    assert (variances < 0.05**2).all()
    for estimates in (-np.log(table["survival"]), table["deaths"] / table["exposure"]):
        assert ((estimates - rates) ** 2 / variances).sum() < chi2.ppf(0.999, len(rates))
    assert table["fecundity"].iloc[0] < 0.03
    assert table["fecundity"].iloc[1:].mean() == pytest.approx(BIRTHS / 2, rel=0.08)


def test_growth_is_that_of_euler_and_lotka_without_the_immigrants(invaded):
    daughters = BIRTHS / 2 * math.exp(-YOUNG)
    rate = brentq(lambda r: daughters * math.exp(-r) / (OLD + r) - 1, 0, 1)
    growth = analysis.growth(invaded, "vole")
    assert growth.net_reproduction == pytest.approx(daughters / OLD, rel=0.12)
    assert growth.generation_time == pytest.approx(1 + 1 / OLD, rel=0.1)
    assert growth.growth_factor == pytest.approx(math.exp(rate), abs=0.04)
    females = [analysis.age_pyramid(invaded, "vole", time=time)["female"].sum() for time in (0, None)]
    assert growth.realised_factor == pytest.approx((females[1] / females[0]) ** (1 / 7))
    assert growth.realised_factor > growth.growth_factor + 0.1


def test_growth_says_when_deaths_at_one_age_hide_all_later_births(invaded):
    changes = {"species.vole.mortality.natural": "1000 / year * (age < 0.1 * year)"}
    run = ecosim.Simulation(invaded.scenario.replace(changes), seed=1).run(duration="1 year", record=BRIEF)
    with pytest.warns(RuntimeWarning, match="all females seen at one age died"):
        assert analysis.growth(run, "vole").net_reproduction == 0


def test_immigrants_are_not_alive_before_they_come(invaded):
    counts = invaded.populations["vole"].iloc[::20]
    assert analysis.age_structure(invaded, "vole", times=counts.index).sum(axis=1).equals(counts.rename(None))
    assert len(analysis.alive_at(invaded, counts.index[3])) == counts.iloc[3]


def test_ages_that_nobody_had_are_unknown(invaded):
    table = analysis.life_table(
        invaded, "vole", stop="0.5 years", classes=[0, "1 year", "3 years", "4 years"]
    )
    assert table["survival"].isna().tolist() == [True, True, False, True]
    assert table["survivorship"].iloc[1:].isna().all()


def test_the_plots_show_the_tables(invaded):
    pyramid = analysis.age_pyramid(invaded, "vole", time="2003-01-01")
    females, males = invaded.plot.age_pyramid(time="2003-01-01").containers
    assert (-females.datavalues).tolist() == pyramid["female"].tolist()
    assert males.datavalues.tolist() == pyramid["male"].tolist()
    top = invaded.plot.age_structure().collections[-1].get_paths()[0].vertices[:, 1].max()
    assert top == pytest.approx(invaded.populations["vole"].max(), rel=0.02)
    line = invaded.plot.life_table().lines[1]
    assert (
        line.get_ydata()[:8].tolist()
        == analysis.life_table(invaded, "vole", sex="male")["survivorship"].iloc[:8].tolist()
    )
    (steps,) = invaded.plot.life_table("fecundity").patches
    assert steps.get_data().values[2] == analysis.life_table(invaded, "vole")["fecundity"].iloc[2]
