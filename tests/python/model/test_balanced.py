"""A short guard. The full check is `python -m scripts.validate_balanced`, with the preset's name."""

import pytest

import ecosim


@pytest.mark.parametrize(
    ("preset", "steps", "fewest"),
    [
        ("balanced", 15_000, 10),
        ("four-species", 8_000, 50),  # wolves that spare one another wipe out the deer within 700 s
    ],
)
def test_all_four_species_age_mutate_and_outlast_their_first_boom_and_crash(preset, steps, fewest):
    sim = ecosim.Simulation(preset, seed=1, threads=1)
    assert sim.scenario.mutation_rate > 0
    assert all(species.lifespan for species in sim.scenario.species.values())
    sim.step(steps)
    assert min(sim.counts().values()) >= fewest
