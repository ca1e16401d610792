"""Cards and reports of the wildlife model."""

import small_island

import ecosim
from ecosim.plots.axes import new_axes
from ecosim.report import cards
from ecosim.report.sections import run_sections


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
    for section in sections.values():
        assert "A plot is left out" not in section.note
        assert all(draw(ax=new_axes()).has_data() for draw in section.plots.values())
