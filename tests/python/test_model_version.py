"""Results may change only together with `ecosim.model_version`. `make clang` checks these too."""

import pytest
from worlds import BEYOND, busy_world

import ecosim

SCENARIOS = {"forest": lambda: "forest", "beyond": lambda: busy_world(500, 400, BEYOND)}
DIGESTS = {1: {"forest": "dfedd51d21c73d93", "beyond": "68fa24aad752d7a5"}}


@pytest.mark.parametrize("name", SCENARIOS)
def test_results_are_those_of_this_model_version(name):
    sim = ecosim.Simulation(SCENARIOS[name](), seed=1)
    sim.step(3000)
    assert sim.digest() == DIGESTS[ecosim.model_version][name]
