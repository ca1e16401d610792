"""The first years of `island`, against a second program and at two step lengths."""

import numpy as np
import pandas as pd
import pytest
from known_answers import expect

from scripts import island_trial

YEARS = 3
SEEDS = {1: range(1, 13), 4: range(13, 17)}  # by the steps in a day
# The mean and the SD of 20 seeds of benchmarks/baselines/island.py, which is too slow to compile in a test.
REFERENCE = {"wolves": (27.47, 4.96), "moose": (885.60, 28.76), "kills a year": (164.58, 11.96)}


@pytest.fixture(scope="module")
def means():
    """For steps of a day and of 6 hours, a row a seed."""
    return [
        pd.DataFrame(
            island_trial.early_means(island_trial.core(seed, years=YEARS, steps_a_day=steps))
            for seed in seeds
        )
        for steps, seeds in SEEDS.items()
    ]


@pytest.mark.parametrize("measure", REFERENCE)
def test_the_first_years_agree_with_the_second_program(means, measure):
    (mean, spread), values = REFERENCE[measure], pd.concat(means)[measure]
    expect(measure, values.mean(), spread * np.sqrt(1 / len(values) + 1 / 20), theory=mean, rival=mean / 2)


def test_shorter_steps_change_the_means_by_under_five_percent_and_two_errors(means):
    daily, shorter = means
    assert not island_trial.depends_on_the_step(daily, shorter).any()
    assert island_trial.depends_on_the_step(daily, shorter * 2).all()
