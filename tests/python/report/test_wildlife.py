"""Cards and reports of the wildlife model."""

import small_island

import ecosim
from ecosim.plots.axes import new_axes
from ecosim.report import cards
from ecosim.report.sections import run_sections, sweep_sections


def test_cards_give_dates_and_the_true_length():
    sim = ecosim.Simulation(small_island.scenario(), seed=1)
    card = cards.run_card(sim.run(duration="70 days", progress=False))
    assert "70 days, from 1960-01-01 to 1960-03-11" in card
    assert "counts every 7 days" in card
    assert "1960-03-11, after 70 steps" in cards.simulation_card(sim)
    assert "2 years from 1960-01-01, in steps of 1 day" in cards.scenario_card(sim.scenario)


def test_every_plot_of_a_report_can_be_drawn():
    sections = {section.heading: section for section in run_sections(small_island.run())}
    assert {"Populations", "Deaths", "Maps", "Methods", "Ages", "Kills", "Groups"} <= set(sections)
    assert "Behaviour" not in sections
    assert sections["Ages"].note.count("has no survivorship") == 2  # the first young are not yet a year old
    for section in sections.values():
        assert "A plot is left out" not in section.note or section.heading == "Ages"
        assert all(draw(ax=new_axes()).has_data() for draw in section.plots.values())


VOLES = {
    "model": "wildlife",
    "dt": "1 week",
    "duration": "10 weeks",
    "world": {"size": 100, "cell_size": 10},
    "parameters.lethal": 1,
    "species.vole": {"count": 4, "age": "2 years", "mortality.cold": "lethal * 10 / day"},
}


def test_a_report_says_why_it_has_no_plot_of_ages():
    run = ecosim.Simulation(VOLES, seed=1).run(progress=False)
    (ages,) = (section for section in run_sections(run) if section.heading == "Ages")
    assert not ages.plots
    assert "no vole was alive at" in ages.note
    assert "vole has no survivorship" in ages.note


def test_the_report_of_a_sweep_gives_each_risk_as_a_number():
    results = ecosim.sweep(VOLES, {"parameters.lethal": [0, 1]}, replicates=2, seed=1, workers=0)
    (risks,) = (section for section in sweep_sections(results) if section.heading == "Risk of extinction")
    assert risks.table[["parameters.lethal", "extinct", "surviving"]].to_numpy().tolist() == [
        [0, 0, 2],
        [1, 2, 0],
    ]
    assert risks.table["risk"].tolist() == ["0 [0, 66]", "100 [34, 100]"]
    assert list(risks.plots) == ["vole."]


def test_the_report_of_a_sweep_gives_times_in_days_and_no_negative_count():
    mortal = VOLES | {"species.vole": {"count": 1, "mortality.cold": "lethal / (20 * day)"}}
    results = ecosim.sweep(
        mortal, {"dt": ["1 day", "2 days"]}, seconds="20 days", replicates=3, seed=1, workers=0
    )
    tables = {section.heading: section.table for section in sweep_sections(results)}
    assert tables["Results"]["dt (days)"].tolist() == ["1", "2"]
    assert tables["Risk of extinction"]["dt (days)"].tolist() == ["1", "2"]
    means = tables["Results"]["final_population.vole"].tolist()
    assert any(mean.startswith(("0.3", "0.6", "0.7")) and "[0.0" in mean for mean in means)
