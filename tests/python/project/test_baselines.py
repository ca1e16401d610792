"""The Mesa and Numba baselines against the C core: three statements of one model."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial import KDTree

import ecosim
from benchmarks.baselines import in_mesa, in_numba
from benchmarks.baselines.baseline import BODY, CAUSES, State
from ecosim._base._native import lib
from ecosim._base.errors import LimitError, ScenarioError
from ecosim.tables import codes

FOUNDERS = {"rabbit": 90, "deer": 20, "wolf": 15, "bear": 5}
MEASURES = [f"{name} {what}" for name in FOUNDERS for what in ("alive", "born", *CAUSES)]
STEPS = 400
SEEDS = {in_mesa.Model: 6, in_numba.Model: 200, ecosim.Simulation: 200}
SEEDS_OF_A_BUG = 50
LIMIT = 4.0  # standard errors; one of 20 measures passes it by chance about once in 500 trials

each_baseline = pytest.mark.parametrize("model", [in_mesa.Model, in_numba.Model], ids=["mesa", "numba"])


def hurried_world():
    """Small, and so quick and harsh that every rule has left its mark after 80 s."""
    changes = {
        "dt": 0.2,
        "mutation_rate": 0.1,
        "world": {"size": 150, "cell_size": 2, "lake_size": 60, "water": 0.03, "boulders": 30},
        "food.bushes": {"count": 40, "start": 10},
        "food.carrots": {"count": 10, "rate": 0.3},
        "rules": {"drink_rate": 40, "eat_rate": 16, "pregnancy_factor": 5},
    }
    for name, count in FOUNDERS.items():
        changes[f"species.{name}.count"] = count
        changes[f"species.{name}.genes"] = {
            "hunger_rate": {"values": [0.3, 0.5] if name == "rabbit" else [0.6, 1], "range": [0.2, 1]},
            "thirst_rate": {"values": [1, 2], "range": [1, 2]},
            "gestation": {"values": [12, 20, 30], "range": [10, 30]},
            "maturity": {"values": [5, 10, 20], "range": [5, 20]},
        }
    return ecosim.scenario("dynamic").replace(changes)


WORLD = hurried_world()
BUGS = {
    "no flight inertia": {f"species.{name}.agility": 1e6 for name in FOUNDERS},
    "no pregnancy cost": {"rules.pregnancy_factor": 1},
    "free vision and speed": {"rules.metabolic_cost": 0},
}


def measure(world):
    if not isinstance(world, ecosim.Simulation):
        alive, births, deaths = world.counts(), world.births(), world.deaths()
        return [n for name in FOUNDERS for n in (alive[name], births[name], *deaths[name].values())]
    causes = [codes.CAUSES.index(cause) for cause in ("starvation", "thirst", "predation")]
    with world._engine as handle:
        tallies = lib.es_sim_counters(handle).species[0 : len(FOUNDERS)]
        return [n for t in tallies for n in (t.alive, t.births, *(t.deaths[cause] for cause in causes))]


@cache
def outcomes(model, scenario, seeds=None):
    """A row of MEASURES for each seed."""
    rows = []
    for seed in range(seeds or SEEDS[model]):
        world = model(scenario, seed=seed)
        world.step(STEPS)
        rows.append(measure(world))
    return np.array(rows)


def disagreements(baseline, core):
    """The measures whose means differ. If the models are one, the core's many runs give both spreads."""
    variance = np.maximum(core.var(axis=0, ddof=1), 0.25)  # rare events are far from normal
    error = np.sqrt(variance * (1 / len(baseline) + 1 / len(core)))
    scores = (baseline.mean(axis=0) - core.mean(axis=0)) / error
    return {name: round(score, 1) for name, score in zip(MEASURES, scores, strict=True) if abs(score) > LIMIT}


def test_the_world_has_births_and_every_cause_of_death():
    means = dict(zip(MEASURES, outcomes(ecosim.Simulation, WORLD).mean(axis=0), strict=True))
    assert min(mean for name, mean in means.items() if name.startswith("rabbit")) > 5


@each_baseline
def test_means_over_seeds_agree_with_the_core(model):
    assert disagreements(outcomes(model, WORLD), outcomes(ecosim.Simulation, WORLD)) == {}


@each_baseline
@pytest.mark.parametrize("bug", BUGS)
def test_a_core_with_a_bug_would_disagree(model, bug):
    faulty = outcomes(ecosim.Simulation, WORLD.replace(BUGS[bug]), SEEDS_OF_A_BUG)
    assert disagreements(outcomes(model, WORLD), faulty)


@each_baseline
def test_founders_and_births_less_deaths_are_alive(model):
    alive, born, *deaths = (
        outcomes(model, WORLD).reshape(-1, len(FOUNDERS), 2 + len(CAUSES)).transpose(2, 0, 1)
    )
    assert (alive == born - sum(deaths) + list(FOUNDERS.values())).all()


def without_chance(bodies):
    """Drop the places of wanderers, and of those who may have picked another of two equally short routes."""
    bodies = np.array(bodies, float)
    state = bodies[:, BODY.index("state")]
    bodies[(state <= State.LOOKING_FOR_WATER) | (state == State.GOING_TO_WATER), :2] = 0
    return bodies


@each_baseline
def test_a_step_from_the_cores_state_does_the_same_to_each_animal(model):
    states, matched = [], []
    for seed in range(2):
        sim = ecosim.Simulation(WORLD, seed=seed)
        while sim.steps < STEPS:
            sim.step(9)
            twin, work = model.from_simulation(sim), sim.animal_steps
            twin.step()
            sim.step()
            assert twin.animal_steps == sim.animal_steps - work
            expected = without_chance(np.column_stack([sim.animals[name] for name in BODY]))
            matched += list(KDTree(without_chance(twin.bodies())).query(expected)[0] < 0.03)
            states += list(sim.animals["state"])
    shares = {state.name: np.mean(np.array(matched)[np.array(states) == state]) for state in State}
    assert {name: share for name, share in shares.items() if share < 0.95} == {}  # their draws differ


@each_baseline
def test_a_seed_fixes_a_run_and_nobody_leaves_the_land(model):
    worlds = [model(WORLD, seed=seed) for seed in (1, 1, 2)]
    for world in worlds:
        world.step(40)
    first, again, other = (world.bodies() for world in worlds)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert ecosim.terrain.terrain_of(WORLD).walkable(first[:, 0], first[:, 1]).all()


def test_numba_grows_its_tables_and_stops_at_max_animals():
    boom = {
        "rules.metabolic_cost": 0,
        "food.bushes.count": 2000,
        "rules.pregnancy_factor": 4,
        "max_animals": 1500,
    }
    world = in_numba.Model(WORLD.replace(boom), seed=1)
    rows = world.world.real.shape[1]
    with pytest.raises(LimitError, match="max_animals"):
        world.step(10_000)
    dead = sum(sum(causes.values()) for causes in world.deaths().values())
    assert rows < sum(world.counts().values()) == sum(FOUNDERS.values()) + sum(world.births().values()) - dead


@each_baseline
def test_rules_beyond_the_paper_are_refused(model):
    with pytest.raises(ScenarioError, match=r"species\.wolf\.lifespan"):
        model(WORLD.replace({"species.wolf.lifespan": 100}), seed=1)
    for key, value in {
        "species.wolf.newborn_hunger": 0,
        "rules.shortest_leg": "1 m",
        "processes": {"plague": {"kill": "plague"}},
        "interventions": [{"at": 1, "kill": {"count": 1}}],
    }.items():
        with pytest.raises(ScenarioError, match=f"^{key}: the baselines"):
            model(WORLD.replace({key: value}), seed=1)
    with pytest.raises(ScenarioError, match="only the rules of the thesis model"):
        model(ecosim.scenario("island"), seed=1)
