"""Results may change only together with their model's version. `make clang` checks these too."""

import pytest
from worlds import BEYOND, busy_world

import ecosim

SCENARIOS = {"forest": lambda: "forest", "beyond": lambda: busy_world(500, 400, BEYOND)}
DIGESTS = {1: {"forest": "dfedd51d21c73d93", "beyond": "68fa24aad752d7a5"}}
WILDLIFE_DIGESTS = {
    1: {
        "island": "991ef9cdd8950bda",
        "red-deer": "b2a2fc5849258799",
        "hare-lynx": "ee1dafff0fcbd98c",
        "reintroduction": "c7ac4ec690200b20",
    }
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_results_are_those_of_this_model_version(name):
    sim = ecosim.Simulation(SCENARIOS[name](), seed=1)
    sim.step(3000)
    assert sim.digest() == DIGESTS[ecosim.model_version][name]


@pytest.mark.parametrize("name", WILDLIFE_DIGESTS[1])
def test_wildlife_results_are_those_of_its_model_version(name):
    sim = ecosim.Simulation(name, seed=1)
    run = sim.run(duration="500 days", record=ecosim.Record(frames=None))
    assert sim.digest() == WILDLIFE_DIGESTS[run.model_version][name]
