"""The search that gives the preset `four-species`."""

import pandas as pd

import ecosim
from scripts import four_species_search as search
from scripts import validate_balanced

WINNER = 9  # of `python -m scripts.four_species_search`


def test_the_preset_is_the_winner_of_the_search():
    preset = ecosim.scenario("four-species")
    winner = search.common_scenario().replace(search.candidates()[WINNER])
    assert winner.replace({"description": preset.description}) == preset


def test_the_search_never_used_the_seeds_that_judge_it():
    assert validate_balanced.SEEDS["four-species"][0] not in [seed for seed, _, _ in search.ROUNDS]


def test_candidates_rank_by_their_worst_run_and_scavengers_are_left_out():
    runs = pd.DataFrame(
        [(0, 500, 90, 0.9), (0, 15, 90, 0.9), (1, 500, 40, 0.9), (1, 500, 30, 0.9), (2, 500, 90, 0.4)],
        columns=["candidate", "fewest.deer", "fewest.wolf", "own_kills"],
    )
    assert list(search.ranking(runs)["fewest"].items()) == [(1, 30), (0, 15)]
