import json

import numpy as np
import pytest
from scipy import stats
from steered import COLUMNS, assert_sound, small
from worlds import despite

import ecosim


@pytest.fixture
def sim():
    sim = ecosim.Simulation(small(columns=COLUMNS), seed=1)
    sim.step(50)
    return sim


def water(sim):
    row, column = np.argwhere(sim.terrain.ground == ecosim.Terrain.GROUND.index("water"))[0]
    return {"x": column + 0.5, "y": row + 0.5}


def everywhere(sim):
    return np.ones(sim.terrain.ground.shape, bool)


def test_kill_leaves_carcasses_and_is_counted(sim):
    ids, before = sim.animals["id"][:3], len(sim.animals)
    sim.kill(ids[:2])
    sim.kill(ids[2], carcass=False)
    assert len(sim.animals) == before - 3
    assert (sim.carcasses.rows(ids) >= 0).tolist() == [True, True, False]
    assert (sim.animals.rows(ids) == -1).all()
    assert_sound(sim)


def test_food_can_be_planted_and_removed(sim):
    sim.kill(sim.bushes["id"])
    ids = sim.spawn("bushes", 30, area=[10, 20, 50, 40])
    assert sorted(sim.bushes["id"]) == list(ids)
    assert ((sim.bushes.points() >= (10, 20)) & (sim.bushes.points() <= (50, 40))).all()
    assert (sim.bushes["visits"] == 7).all()
    assert_sound(sim)


REFUSED = {
    "nothing alive has the id 9999": lambda sim: sim.kill([sim.animals["id"][0], 9999]),
    "for a mask": lambda sim: sim.kill(sim.animals["hunger"] > 0),
    "printable name": lambda sim: sim.kill(0, cause=""),
    "not walkable": lambda sim: sim.spawn("wolf", **water(sim)),
    "did you mean 'wolf'": lambda sim: sim.spawn("wolfe"),
    "no walkable ground": lambda sim: sim.spawn("wolf", area=[300, 300, 400, 400]),
    "both x and y": lambda sim: sim.spawn("wolf", x=3),
    "wolf.count: only matters at the start": lambda sim: sim.set(
        {"rules.eat_rate": 1, "species.wolf.count": 3}
    ),
    "dt: only matters": lambda sim: sim.set({"dt": 0.05}),
    "world.water: only matters": lambda sim: sim.set({"world": {"water": 0.2}}),
    "speed.values: only matters": lambda sim: sim.set({"species.wolf.genes.speed.values": [3]}),
    "cannot be added or removed": lambda sim: sim.set({"species.bear": None}),
    "did you mean 'capacity'": lambda sim: sim.set({"food.bushes.capacty": 3}),
    "rules.eat_rate: must": lambda sim: sim.set({"rules.eat_rate": -1}),
    "no land": lambda sim: sim.set_ground("water", where=everywhere(sim)),
    "terrain's shape": lambda sim: sim.set_ground("bare", where=np.ones((3, 3), bool)),
    "is no goal": lambda sim: sim.set_goals(sim.animals["id"][:2], x=[5, np.nan], y=5),
    "no living animal": lambda sim: sim.set_goals([9999], x=5, y=5),
    "one number": lambda sim: sim.log("series", [1, 2]),
    "from a hook": lambda sim: sim.stop(),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refused_change_changes_nothing(sim, message):
    before = sim.digest(), sim.scenario, sim.terrain
    with pytest.raises(ecosim.Error, match=message):
        REFUSED[message](sim)
    assert (sim.digest(), sim.scenario, sim.terrain) == before
    assert sim.run(seconds=0).changes.empty


def test_set_at_the_start_equals_a_scenario_with_those_numbers():
    changes = {
        "rules.metabolic_cost": 3,
        "food.grass.capacity": 0.2,
        "species.rabbit.mating_cooldown": 9,
        "species.wolf.eats": ["rabbit"],
        "species.deer.lifespan": 40,
        "species.wolf.chase_time": 2,
    }
    changed, built = ecosim.Simulation(small(), seed=1), ecosim.Simulation(small(**changes), seed=1)
    changed.set(changes)
    for sim in (changed, built):
        sim.step(800)
    assert (changed.digest(), changed.scenario) == (built.digest(), built.scenario)


def test_a_lower_capacity_takes_effect_at_once(sim):
    sim.step(300)
    assert sim.bushes["berries"].max() > 2
    sim.set({"food.bushes.capacity": 2})
    assert sim.bushes["berries"].max() == 2


def test_a_flood_moves_animals_to_the_nearest_land_and_drowns_food(sim):
    old, before, flooded = sim.terrain, sim.animals.to_pandas(), ~everywhere(sim)
    flooded[:, :100] = True
    sim.set_ground("water", where=flooded)
    wet = before["x"] < 100
    assert wet.any()
    assert np.array_equal(sim.animals["x"][~wet], before["x"][~wet])
    land = np.argwhere(sim.terrain.ground <= 1)[:, ::-1] + 0.5
    nearest = [np.hypot(*(land - point).T).min() for point in before.loc[wet, ["x", "y"]].to_numpy()]
    assert np.allclose(np.hypot(*(sim.animals.points() - before[["x", "y"]].to_numpy())[wet].T), nearest)
    assert sim.bushes["x"].min() >= 100
    assert (old.ground[:, :100] != 2).any()
    sim.step(200)
    assert_sound(sim)


def test_nobody_drinks_after_a_drought(sim):
    sim.step(1200)
    assert sim.animals.is_("state", "Drinking", "GoingToWater").any()
    sim.set_ground("bare", where=sim.terrain.ground == 2)
    sim.step()
    assert not sim.run(seconds=40).states.xs("Drinking", axis=1, level="state").to_numpy().any()


def test_animals_walk_to_their_goals_and_stop_short_of_obstacles():
    world = {"world": {"size": 100, "water": 0, "boulders": 0}, "species.deer.count": 0}
    with pytest.warns(ecosim.ScenarioWarning, match="no water"):
        sim = ecosim.Simulation(world | {"species.rabbit.count": 1}, seed=1)
    sim.kill(0)
    wall = ~everywhere(sim)
    wall[:, 60] = True
    sim.set_ground("blocked", where=wall)
    ids = sim.spawn("deer", 2, x=50, y=[20, 80])
    with sim.animals.edit("speed") as speed:
        speed[:] = 4
    assert sim.set_goals(ids, x=[42, 90], y=[26, 80]).all()
    sim.step(25)
    assert np.allclose(sim.animals.points(sim.animals.rows(ids)), [(42, 26), (59.95, 80)], atol=0.1)


def test_a_fleeing_animal_takes_no_goal(sim):
    fleeing = sim.animals.is_("state", "Fleeing")
    assert fleeing.any()
    assert not sim.set_goals(sim.animals["id"][fleeing], x=5, y=5).any()


def test_random_numbers_depend_on_seed_step_purpose_and_id_alone(sim):
    ids, before = np.arange(20_000), sim.digest()
    first = sim.random("a", ids)
    assert np.array_equal(sim.random("a", ids[::-3]), first[::-3])
    assert sim.random("a") == sim.fork().random("a")
    assert sim.digest() == before
    others = [sim.random("b", ids), sim.fork(seed=2).random("a", ids), sim.random("a", ids + 1)]
    sim.step()
    assert stats.kstest(first, "uniform").pvalue > 0.001
    assert all(abs(np.corrcoef(first, other)[0, 1]) < 0.03 for other in [*others, sim.random("a", ids)])


def test_own_columns_change_no_built_in_result():
    plain, extended = ecosim.Simulation(small(), seed=1), ecosim.Simulation(small(columns=COLUMNS), seed=1)
    for sim in (plain, extended):
        sim.step(900)
    for name in set(plain.animals) - {"sire_genes"}:
        assert np.array_equal(plain.animals[name], extended.animals[name], equal_nan=True), name


def family(**column):
    scenario = {"base": "forest", "columns.trait": {"heritable": True, "values": [0.25, 0.75]} | column}
    rabbits = {"species.rabbit.count": 600, "species.wolf.count": 0, "food.bushes.count": 300}
    pedigree = ecosim.Simulation(scenario | rabbits, seed=1).run(seconds=100).pedigree
    young = pedigree[pedigree["mother"] >= 0]
    assert len(young) > 200
    return [
        young["trait"].to_numpy(),
        *(pedigree["trait"][young[p]].to_numpy() for p in ("mother", "father")),
    ]


def test_a_heritable_column_comes_from_either_parent():
    child, mother, father = family()
    assert ((child == mother) | (child == father)).all()
    assert 0.35 < (child == mother)[mother != father].mean() < 0.65


def test_a_heritable_column_mutates_at_its_own_rate():
    child, mother, father = family(range=[0, 1], mutation_rate=0.5, mutation_sd=0.01)
    step = np.minimum(abs(child - mother), abs(child - father))
    assert 0.4 < (step > 0).mean() < 0.6
    assert 0.007 < np.sqrt((step[step > 0] ** 2).mean()) < 0.013
    child, mother, father = family(mutation_rate=1, mutation="values")
    assert set(child) == {0.25, 0.75}
    assert ((child != mother) & (child != father)).any()


def test_own_columns_keep_to_their_labels_and_range():
    columns = {
        "health": {"dtype": "uint8", "labels": ["S", "I", "R"]},
        "debt": {"range": [-1, 0], "unit": "J"},
    }
    sim = ecosim.Simulation(small(columns=columns), seed=1)
    for name, bad in (("health", 3), ("debt", 0.5), ("debt", np.nan)):
        with pytest.raises(ecosim.ScenarioError, match=f"animals.{name}"), sim.animals.edit(name) as values:
            values[5] = bad
    frame = sim.run(seconds=1).frame(index=-1)
    assert set(frame.animals.to_pandas()["health"]) == {"S"}
    assert frame.animals.unit("debt") == "J"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"columns.hunger.dtype": "uint8"}, "columns.hunger: is a built-in column's name"),
        ({"columns.a": {"dtype": "uint8", "default": 300}}, "columns.a.default"),
        ({"columns.a": {"dtype": "uint8", "heritable": True}}, "columns.a.heritable"),
        ({"columns.a": {"heritable": True, "mutation_rate": 0.1}}, "columns.a.range"),
        ({"columns.a.mutation_rate": 0.1}, "no effect unless heritable"),
        ({"interventions": [{"at": 1}]}, r"interventions\[0\]: needs set"),
        ({"interventions": [{"at": -1, "kill": {}}]}, r"interventions\[0\].at"),
        ({"interventions": [{"at": 1, "set": {"dt": 1}}]}, r"interventions\[0\].set: dt: only matters"),
        ({"interventions": [{"at": 1, "kill": {"species": "wolfe"}}]}, r"\[0\].kill.species: .*'wolf'"),
        ({"interventions": [{"at": 1, "spawn": {"species": "wolf", "x": -5, "y": 1}}]}, "walkable"),
        ({"interventions": [{"at": 1, "ground": {"to": "water"}}]}, r"interventions\[0\]: .*no land"),
        ({"interventions": [{"at": 1, "ground": {"to": "bare", "above": 999}}]}, "no cell meets"),
    ],
)
def test_bad_columns_and_interventions_are_refused_before_any_step(changes, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        ecosim.Simulation(small(**changes))


def test_interventions_happen_at_their_time_however_the_steps_are_taken(tmp_path):
    scenario = small(
        columns=COLUMNS,
        interventions=[
            {"at": 3, "kill": {"species": "rabbit", "count": 60, "cause": "culled"}},
            {"at": 2, "spawn": {"species": "bear", "count": 5}, "set": {"species.wolf.lifespan": None}},
            {"at": 4, "ground": {"to": "blocked", "path": [[0, 100], [200, 100]], "width": 4}},
        ],
    )
    (tmp_path / "s.toml").write_text(scenario.to_toml())
    assert ecosim.scenario(tmp_path / "s.toml") == scenario
    assert hash(ecosim.scenario(json.loads(scenario.model_dump_json(exclude_none=True)))) == hash(scenario)
    stepped, ran = ecosim.Simulation(scenario, seed=1), ecosim.Simulation(scenario, seed=1)
    for _ in range(7):
        stepped.step(7)
    run = ran.run(seconds=4.9)
    assert stepped.digest() == ran.digest()
    assert run.populations["bear"].tolist() == [4, 4, 9, 9, 9, 9]
    assert run.events.query("cause == 'culled'")["time"].tolist() == [3] * 60
    assert run.changes[["time", "kind"]].to_numpy().tolist() == [
        [2, "set"],
        [2, "spawn"],
        [3, "kill"],
        [4, "ground"],
    ]
    assert run.frame(time=3).terrain is run.terrain
    assert run.frame(time=4).terrain is run.frame(index=-1).terrain
    assert np.array_equal(run.frame(time=4).terrain.ground, ran.terrain.ground)
    assert np.flatnonzero((ran.terrain.ground == 3).all(axis=1)).tolist() == [98, 99, 100, 101]


@pytest.mark.parametrize("name", ["animals", "bushes", "carrots", "carcasses", "grass"])
def test_neighbours_equal_brute_force(sim, name):
    table, random = getattr(sim, name), np.random.default_rng(1)
    points = np.float32([*random.uniform(-50, 250, (60, 2)), *table.points()[:5]])
    squares = ((points[:, None] - table.points()) ** 2).sum(axis=2)
    some = random.random(len(table)) < 0.5
    for radius in (0, 15, 1e4, random.uniform(0, 40, len(points))):
        for among in (None, some):
            near = (squares <= np.float32(radius)[..., None] ** 2) & (True if among is None else among)
            assert np.array_equal(table.within(points, radius, among=among), np.nonzero(near))
    for limit, among in ((np.inf, None), (20, some)):
        rows, distances = table.nearest(points, max_distance=limit, among=among)
        counted = np.where((squares <= limit**2) & (True if among is None else among), squares, np.inf)
        assert np.array_equal(distances, np.sqrt(counted.min(axis=1, initial=np.inf)))
        assert np.array_equal(rows >= 0, np.isfinite(distances))
        assert np.array_equal(
            np.sqrt(squares[np.flatnonzero(rows >= 0), rows[rows >= 0]]), distances[rows >= 0]
        )


def test_nearest_can_skip_itself_and_works_on_frames(sim):
    animals = sim.run(seconds=1).frame(index=-1).animals
    wolves = animals.is_("species", "wolf")
    own = np.flatnonzero(wolves)
    rows, distances = animals.nearest(animals.points(wolves), among=wolves, skip=own)
    assert wolves[rows].all()
    assert (rows != own).all()
    assert (distances > 0).all()
    for points, radius in (([[1, np.nan]], 1), ([1, 2, 3], 1), ([1, 2], -1), ([1, 2], [1, 2])):
        with pytest.raises(ecosim.ScenarioError):
            animals.within(points, radius)


def test_frames_know_the_scenario_after_a_key_is_set_and_unset_again():
    spraying = [
        {"at": 1, "set": {"bees.hazards.field": {"area": [0, 0, 100, 100], "risk": 0.01}}},
        {"at": 2, "set": {"bees.hazards.field": "none"}},
    ]
    run = ecosim.Simulation(ecosim.scenario("meadow").replace({"interventions": spraying}), seed=1).run(
        seconds=3
    )
    assert [len(run.frame(time=time).scenario.bees.hazards) for time in (3, 0, 1, 2, 1)] == [0, 0, 1, 0, 1]


def test_frames_keep_the_last_of_more_settings_than_are_listed(monkeypatch):
    monkeypatch.setattr("ecosim.engine.journal._MOST_WAITING", 3)
    sim = ecosim.Simulation(small(), seed=1)
    for capacity in range(10, 20):
        sim.set({"food.bushes.capacity": capacity})
    assert sim.run(seconds=1).frame(index=0).scenario.food.bushes.capacity == 19


def test_a_heritable_column_changes_no_other():
    trait = {"heritable": True, "values": [0.1, 0.5, 0.9], "range": [0, 1], "mutation_rate": 0.5}
    alone, second = (
        ecosim.Simulation(small(columns=dict.fromkeys(names, trait)), seed=1) for names in (["b"], ["a", "b"])
    )
    for sim in (alone, second):
        sim.step(1000)
    assert alone.totals()["births"] > 10
    assert np.array_equal(alone.animals["b"], second.animals["b"])
    assert not np.array_equal(second.animals["a"], second.animals["b"])


@pytest.mark.parametrize("species", ["rabbit", "dandelion", "white_clover"])
@despite("no water")
def test_spawning_fills_an_area_that_cuts_cells_evenly_and_exactly(species):
    world = {"size": 200, "cell_size": 20, "water": 0, "relief": 0, "boulders": 0, "trees": 0}
    plants = {"dandelion.count": 0, "white_clover": {"count": 0, "patches": 50, "patch_radius": 20}}
    sim = ecosim.Simulation({"world": world, "species.rabbit.count": 0, "plants": plants}, seed=1)
    sim.spawn(species, 4000, area=[115, 105, 150, 109])
    table = sim.animals if species == "rabbit" else sim.flowers
    x, y = table["x"], table["y"]
    assert ((x >= 115) & (x < 150) & (y >= 105) & (y < 109)).all()
    if species != "white_clover":
        assert (x < 120).mean() == pytest.approx(5 / 35, abs=0.02)


def test_a_later_planting_on_unsuitable_ground_is_refused_at_the_start():
    area = [0, 0, 100, 100]
    plan = [
        {"at": 10, "ground": {"to": "bare", "area": area}},
        {"at": 20, "spawn": {"species": "dandelion", "count": 5, "area": area}},
    ]
    with pytest.raises(ecosim.ScenarioError, match=r"interventions\[1\].*no grass"):
        ecosim.Simulation(ecosim.scenario("meadow").replace({"interventions": plan}), seed=1)


def test_spawned_animals_can_be_given_their_sexes():
    sim = ecosim.Simulation("testing-ground", seed=1)
    for sex, males in (("male", [1] * 9), (np.array(["female", "female", "male"]), [0, 0, 1] * 3)):
        ids = sim.spawn("deer", 9, sex=sex)
        assert list(sim.animals.is_("sex", "male")[sim.animals.rows(ids)]) == males
    digest = sim.digest()
    for species, sex in (("deer", "F"), ("deer", []), ("bushes", "male")):
        with pytest.raises(ecosim.ScenarioError, match="sex"):
            sim.spawn(species, 2, sex=sex)
    assert sim.digest() == digest
