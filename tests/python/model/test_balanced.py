"""A short guard. The full check is `python -m scripts.validate_balanced`."""

import ecosim


def test_all_four_species_age_mutate_and_outlast_their_first_crash():
    sim = ecosim.Simulation("balanced", seed=1, threads=1)
    assert sim.scenario.mutation_rate > 0
    assert all(species.lifespan for species in sim.scenario.species.values())
    sim.step(15_000)
    assert min(sim.counts().values()) >= 10
