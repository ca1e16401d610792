"""Single rules of the wildlife model, each staged with a few animals."""

import numpy as np
import pytest

import ecosim

DAY, MJ = 86400, 1e6
NOW = "1e9 / day"  # a rate that fires at once
ENERGY = {"need": "1 MJ / day", "store": "10 MJ"}
pytestmark = pytest.mark.filterwarnings("ignore:species.*(starve|none will breed)")


def world(species, **keys):
    base = {"model": "wildlife", "start": "2001-01-01", "world": {"size": 1000, "cell_size": 10}}
    return ecosim.Simulation(base | {"species": species} | keys, seed=1)


def founder(years, sex="female", group=None, x=500):
    return {"x": x, "y": 500, "age": f"{years} years", "sex": sex, "group": group}


def rows(sim):
    return sim.animals.to_pandas().set_index("id").sort_index()


def edit(sim, column, values):
    with sim.animals.edit(column) as own:
        own[sim.animals.rows(list(values))] = list(values.values())


def family(groups=None, **breeding):
    keys = {
        "seasons": ["01-01", "01-01"],
        "chance": 1,
        "litter": 2,
        "weaning": "10 days",
        "maturity": "1 year",
    }
    table = [founder(3, "female", "a"), founder(5, "male", "a")]
    return {"table": table, "breeding": keys | breeding, "groups": groups or {}}


def test_grazers_get_the_same_share_of_a_scarce_patch_down_to_its_residue():
    grazer = {
        "table": [founder(1), founder(3)],
        "energy": ENERGY | {"grazes": {"grass": "age / year * MJ / day"}},
    }
    sim = world({"a": grazer}, forage={"grass": {"capacity": "4 J / m2", "growth": 0, "residue": 0.5}})
    edit(sim, "reserve", {0: 5 * MJ, 1: 5 * MJ})
    sim.step()
    assert rows(sim)["reserve"].to_numpy() / MJ == pytest.approx([4.5, 5.5], abs=1e-3)
    assert sim.forage["amount"] == pytest.approx([2])


def test_room_bounds_the_sum_over_all_forage():
    grazer = {"table": [founder(1)], "energy": ENERGY | {"grazes": {"a": "30 MJ / day", "b": "10 MJ / day"}}}
    sim = world({"deer": grazer}, forage={name: {"capacity": "10 J / m2", "growth": 0} for name in "ab"})
    sim.step()
    assert sim.forage["amount"] == pytest.approx([9.25, 9.75])
    assert rows(sim)["condition"].item() == 1


def test_a_patch_has_the_mean_capacity_of_its_land_and_grows_logistically():
    forage = {"capacity": "8 * J / m ** 2 * (x < 250 * m)", "growth": "0.1 / day * (1 + 9 * (x > 250 * m))"}
    sim = world({}, forage={"grass": forage | {"patch_size": "500 m"}})
    assert list(sim.forage["capacity"]) == [4, 0, 4, 0]
    with sim.forage.edit("amount") as amount:
        amount[0] = 1
    sim.step(10)
    assert sim.forage["amount"] == pytest.approx([4 / (1 + 3 / np.e), 0, 4, 0])
    sim.set_ground("water", where=np.broadcast_to(np.arange(100) >= 25, (100, 100)))
    sim.step()
    assert (sim.forage["capacity"][0], sim.forage["area"][0]) == (8, 250 * 500)


def test_forage_comes_back_after_a_season_with_no_capacity():
    sim = world(
        {}, forage={"grass": {"capacity": "J / m ** 2 * during('01-05', '01-20')", "growth": "2 / day"}}
    )
    sim.step(4)
    assert sim.forage["amount"][0] == 0
    sim.step(16)
    assert sim.forage["amount"][0] == pytest.approx(1)
    sim.step()
    assert sim.forage["amount"][0] == 0


def test_a_meal_is_shared_by_room_and_handling_carries_over():
    hunt = {
        "radius": "10 m",
        "search": "1e6 km2 / day",
        "handling": "2.5 days",
        "meal": "other.mass * MJ / kg",
    }
    pack = {
        "table": [founder(2, group="a"), founder(1, group="a")],
        "energy": ENERGY,
        "hunts": {"hare": hunt},
    }
    sim = world({"wolf": pack, "hare": {"table": [founder(1)] * 9 + [founder(1, x=520)], "mass": "4 kg"}})
    edit(sim, "reserve", {0: 9 * MJ, 1: 5 * MJ})
    sim.step()
    assert list(rows(sim)["reserve"][:2] / MJ) == pytest.approx([9 + 1 - 1, 5 + 3 - 1])
    kills = [sim.step() or sim.totals()["kills"] for _ in range(7)]
    assert kills == [1, 2, 2, 2, 3, 3, 4]


def test_an_animal_starves_when_its_reserve_is_spent():
    run = world({"a": {"count": 1, "energy": ENERGY}}).run(duration="20 days")
    assert run.pedigree[["died", "cause"]].to_numpy().tolist() == [[10 * DAY, "starvation"]]


def test_the_young_take_their_reserves_from_their_mother_but_never_over_half():
    energy = {"need": 0, "store": "10 * MJ if age > year else 4 * MJ"}
    sim = world({"a": family(litter=3, gestation="5 days") | {"energy": energy}})
    edit(sim, "reserve", {0: 8 * MJ})
    sim.step(5)
    assert len(sim.animals) == 2
    sim.step()
    table = rows(sim)
    assert list(table["reserve"] / MJ) == pytest.approx([1.2, 10, 3.2, 2.4, 1.2])
    assert table[["mother", "father", "young"]].to_numpy().tolist() == [
        [-1, -1, 3],
        [-1, -1, 0],
        *[[0, 1, 0]] * 3,
    ]


def test_the_young_leave_at_weaning_and_are_orphans_only_until_then():
    sim = world({"a": family()})
    sim.step(5)
    sim.kill([0])
    assert list(rows(sim)["orphan"]) == [0, 1, 1]
    sim.step(5)
    assert list(rows(sim)["group_size"]) == [3, 3, 3]
    sim.step()
    assert rows(sim)[["group_size", "orphan"]].to_numpy().tolist() == [[1, 0]] * 3


def test_a_mother_leaves_with_her_unweaned_young():
    sim = world({"a": family({"leaving": f"{NOW} * (young > 0)", "settling": "0 / day"})})
    events = sim.run(duration="2 days").events.query("kind == 'leaving'")
    assert (list(events["id"]), list(rows(sim)["group_size"])) == ([0, 2, 3], [3, 1, 3, 3])


def test_a_vacancy_waits_for_the_season_unless_a_stranger_fills_it():
    table = [founder(4, "female", "a"), founder(3, "male", "a"), founder(2, "male", "a")]
    pack = family({"breeders": "pair", "joining": NOW, "radius": "100 m"}, seasons=["02-01", "02-05"])
    alone = world({"a": pack | {"table": table}})
    alone.step(31)
    assert not rows(alone)["breeder"].any()
    alone.step()
    assert list(rows(alone)["breeder"][:3]) == [1, 1, 0]
    visited = world({"a": pack | {"table": [*table, founder(1.5, "male", x=550), founder(9, "male", x=700)]}})
    visited.step(32)
    assert list(rows(visited)["breeder"][:5]) == [1, 0, 0, 1, 1]
    assert list(rows(visited)["father"][5:]) == [3, 3]


def test_a_large_group_splits_in_two_and_the_leader_keeps_the_home():
    sim = world(
        {"a": {"table": [founder(years, group="a") for years in range(1, 8)], "groups": {"settling": NOW}}}
    )
    sim.step()
    sim.set({"species.a.groups": {"max_size": 6, "settling": 0}})
    sim.step()
    table = rows(sim)
    assert table.groupby("group")["settled"].agg(["size", "sum"]).to_numpy().tolist() == [[4, 4], [3, 0]]
    assert table["settled"][6] == 1


def test_water_stops_all_but_swimmers_and_a_crossing_is_noted():
    ground = np.ones((100, 100))
    ground[:, 50] = 2
    walk = {"length": {"shape": 4, "scale": "30 m"}}
    species = {
        name: {"count": 200, "where": "x < 400 * m", "movement": walk | {"swims": name == "otter"}}
        for name in ("cat", "otter")
    }
    lake = {"ground": ground, "cell_size": 10, "classes": {"grass": [1], "water": [2]}}
    keys = {"layers": {"river": {"value": "ground == 'water'"}}, "series": {"n": {"count": "crossed(river)"}}}
    sim = world(species, world=lake, **keys)
    for _ in range(30):
        before = sim.animals["x"] // 10
        sim.step()
        after = sim.animals["x"] // 10
        entered = (np.minimum(before, after) <= 50) & (np.maximum(before, after) >= 50)
        assert (sim.evaluate("crossed(river)") == entered)[before != 50].all()
    east = (rows(sim)["x"] > 500).groupby(rows(sim)["species"], observed=True).mean()
    assert east["cat"] == 0 < 0.3 < east["otter"]


def test_a_fence_in_selection_holds_and_an_unnoted_crossing_cannot_be_asked_for():
    movement = {"length": {"shape": 4, "scale": "30 m"}, "selection": "-50 * crosses(fence)"}
    layers = {"fence": {"value": "abs(x - 505 * m) < m"}}
    sim = world({"a": {"count": 200, "where": "x < 400 * m", "movement": movement}}, layers=layers)
    sim.step(30)
    assert 450 < sim.animals["x"].max() < 500
    with pytest.raises(ecosim.ScenarioError, match="crossings are noted only"):
        sim.evaluate("crossed(fence)")


def test_selection_reads_neighbours_at_the_end_of_each_step():
    movement = {"length": {"shape": 9, "scale": "10 m"}, "candidates": 200}
    movement["selection"] = "-99 * of_nearest(distance, km, other.species == 'bait') / m"
    sim = world({"a": {"table": [founder(1)], "movement": movement}, "bait": {"table": [founder(1, x=590)]}})
    sim.step()
    assert np.hypot(*(sim.animals.points()[0] - (590, 500))) < 25


def test_a_group_moves_once_in_its_interval_and_follows_an_edited_member():
    movement = {"length": {"shape": 2, "scale": "5 m"}, "interval": "3 days"}
    sim = world({"a": {"count": 3, "groups": {"start_size": 3}, "movement": movement}})
    places = [sim.step() or float(sim.animals["x"][0]) for _ in range(9)]
    assert list(np.flatnonzero(np.diff(places))) == [2, 5]
    edit(sim, "x", {1: 123})
    assert list(sim.animals["x"]) == [123] * 3


def test_founders_follow_their_weights_and_a_release_comes_in_groups():
    sim = world({"a": {"count": 4000, "where": "1 + 2 * (x > 500 * m)", "groups": {"start_size": 4}}})
    assert (sim.animals["x"] > 500).mean() == pytest.approx(0.75, abs=4 * np.sqrt(0.75 * 0.25 / 1000))
    ids = sim.spawn("a", 6, area=(0, 0, 99, 99))
    assert list(rows(sim).loc[ids, "group_size"]) == [4, 4, 4, 4, 2, 2]


def test_a_release_of_stated_sexes_makes_pairs_with_the_bodies_of_those_sexes():
    energy = {"need": 0, "store": "(9 if sex == 'male' else 5) * MJ"}
    release = {"species": "a", "count": "released", "sex": ["female", "male"]}
    keys = {"parameters": {"released": 21}, "interventions": [{"at": "2 days", "spawn": release}]}
    sim = world({"a": {"groups": {"start_size": 2}, "energy": energy}}, **keys)
    pedigree = sim.run(duration="3 days").pedigree
    assert list(pedigree["sex"]) == list(rows(sim)["sex"]) == ["female", "male"] * 10 + ["female"]
    assert list(rows(sim)["reserve"] / MJ) == [5, 9] * 10 + [5]
    assert list(rows(sim).groupby("group")["sex"].nunique()) == [2] * 10 + [1]


def test_a_formula_can_be_changed_midway_but_no_cause_added():
    sim = world({"a": {"count": 50, "mortality": {"winter": 0}}})
    with pytest.raises(ecosim.ScenarioError, match="cannot be added or removed"):
        sim.set({"species.a.mortality.summer": NOW})
    sim.set({"species.a.mortality.winter": f"{NOW} * (sex == 'male')"})
    fork = sim.fork()
    sim.step()
    fork.step()
    assert set(rows(sim)["sex"]) == {"female"}
    assert sim.digest() == fork.digest()


def test_an_impossible_value_names_its_key_animal_date_and_inputs_and_ends_the_simulation():
    sim = world({"a": {"table": [founder(0)], "mortality": {"odd": "(1.5 - age / day) / year"}}})
    with pytest.raises(
        ecosim.ScenarioError, match=r"mortality\.odd: .* id 0 .* on 2001-01-03, with age = 172800"
    ):
        sim.step(5)
    with pytest.raises(ecosim.ScenarioError, match="cannot go on"):
        sim.step()


def test_wild_animals_take_no_goals():
    with pytest.raises(ecosim.ScenarioError, match="selection"):
        world({"a": {"count": 1}}).set_goals([0], x=1, y=1)


def test_immigrants_past_the_limit_stop_a_run_as_births_do():
    sim = world({"a": {"immigration": "1e30 / day"}}, max_animals=50)
    with pytest.warns(RuntimeWarning, match="max_animals"):
        assert sim.run(duration="9 days").status.startswith("stopped")
