import numpy as np
import pytest
from worlds import BLOCKED, GRASS, WATER, Animal, despite, meadow, stage, step_until


def walled_in():
    """A U-shaped wall that opens to the east, away from the water."""
    ground = meadow()
    ground[30:70, 30] = ground[30, 30:60] = ground[69, 30:60] = BLOCKED
    return ground


@pytest.mark.parametrize("cell_size", [1, 3])
def test_an_animal_behind_a_u_shaped_wall_reaches_remembered_water(cell_size):
    sim = stage({"world.cell_size": cell_size}, ground=walled_in())
    rabbit = Animal(sim, "rabbit", 35 * cell_size, 50 * cell_size, thirst=31)
    rabbit.remember((cell_size + 0.01, 50 * cell_size))
    states = set()
    steps = step_until(sim, lambda: states.add(rabbit.state) or rabbit.state == "Drinking", limit=1500)
    shortest = (np.hypot(25, 19) + 1 + 30 + np.hypot(29, 20)) * cell_size
    assert states == {"GoingToWater", "Drinking"}
    assert 0.9 * shortest < steps * 0.3 < 1.1 * shortest


def test_on_the_way_to_remembered_water_it_drinks_at_the_first_that_it_meets():
    ground = meadow()
    ground[5:95, 30] = WATER
    rabbit = Animal(stage(ground=ground), "rabbit", 70, 50, thirst=31)
    rabbit.remember((1.01, 50))
    step_until(rabbit.sim, lambda: rabbit.state == "Drinking")
    assert rabbit.place == pytest.approx([31.3, 50], abs=0.3)


def test_water_that_cannot_be_reached_is_forgotten():
    ground = walled_in()
    ground[30:70, 59] = BLOCKED
    rabbit = Animal(stage(ground=ground), "rabbit", 45, 50, thirst=50)
    rabbit.remember((1.01, 50))
    assert rabbit.states(1) == ["LookingForWater"]
    assert np.isnan(rabbit.water_memory).all()


def test_it_remembers_five_shores_20_m_apart_and_drops_the_oldest():
    sim = stage(ground=meadow(200))
    rabbit = Animal(sim, "rabbit", 5, 10, speed=0)
    for y in (10, 29, 31, 60, 90, 120, 150):
        rabbit.set(y=y)
        sim.step()
    np.testing.assert_allclose(
        rabbit.water_memory.reshape(5, 2), [(1.01, y) for y in (150, 120, 90, 60, 31)], atol=0.011
    )


def test_a_shore_is_the_waters_edge_also_with_cells_wider_than_its_vision():
    sim = stage({"world.cell_size": 30}, ground=meadow(4))
    rabbit = Animal(sim, "rabbit", 36, 50, thirst=50)
    step_until(sim, lambda: rabbit.state == "Drinking", limit=20)
    assert 30 < rabbit.x < 30.52
    assert rabbit.y == 50


@despite("m from water")
def test_a_wanderer_walks_legs_of_one_vision_within_45_degrees():
    sim = stage(ground=meadow(400))
    sim.spawn("rabbit", 500, x=200, y=200)
    before = sim.animals["heading_x"] + 1j * sim.animals["heading_y"]
    sim.step(31)
    legs = sim.animals["goal_x"] - 200 + 1j * (sim.animals["goal_y"] - 200)
    turns = np.degrees(np.angle(legs / before))
    np.testing.assert_allclose(abs(legs), 7.5, atol=1e-3)
    assert np.histogram(turns, bins=5, range=(-45.01, 45.01))[0].tolist() == pytest.approx([100] * 5, abs=30)
    assert abs(turns).max() < 45.01


def test_a_blocked_wanderer_turns_aside():
    sim = stage()
    rabbits = [Animal(sim, "rabbit", 99, 50, heading_x=1, heading_y=0) for _ in range(20)]
    sim.step(31)
    assert all(rabbit.pace > 0 and rabbit.goal_x < 100 for rabbit in rabbits)
    assert {np.sign(rabbit.heading_y) for rabbit in rabbits} == {-1, 1}


def test_a_fleeing_animal_speeds_up_by_its_agility_to_a_sprint():
    sim = stage()
    rabbit = Animal(sim, "rabbit", 50, 50)
    Animal(sim, "wolf", 52, 50, speed=0)
    paces = [sim.step() or rabbit.pace for _ in range(10)]
    np.testing.assert_allclose(paces, np.minimum(0.6 * np.arange(1, 11), 4.5), rtol=1e-5)
    assert rabbit.stamina == pytest.approx(50 - 5 * 3 / 4)


@pytest.mark.parametrize("side", [1, -1])
def test_an_escape_turns_first_to_the_side_that_it_is_heading(side):
    sim = stage()
    rabbit = Animal(sim, "rabbit", 97, 50, heading_x=0, heading_y=side)
    Animal(sim, "wolf", 93, 50, speed=0)
    sim.step()
    assert (rabbit.heading_x, rabbit.heading_y) == pytest.approx((0.5**0.5, side * 0.5**0.5))


@despite("no free way")
def test_a_cornered_animal_stands():
    ground = np.full((20, 20), WATER)
    ground[10, 10] = ground[10, 14] = GRASS
    sim = stage(ground=ground)
    rabbit = Animal(sim, "rabbit", 10.5, 10.5)
    Animal(sim, "wolf", 14.5, 10.5)
    assert rabbit.states(5) == ["Fleeing"] * 5
    assert rabbit.place.tolist() == [10.5, 10.5]


def test_a_sprint_ends_at_zero_and_starts_only_above_twenty():
    sim = stage()
    wolf = Animal(sim, "wolf", 10, 50, hunger=50, stamina=21, vision=90)
    Animal(sim, "rabbit", 90, 50, speed=0)
    paces = [sim.step() or round(float(wolf.pace), 3) for _ in range(30)]
    assert paces == [4.5] * 14 + [3] * 16
    assert wolf.stamina == pytest.approx(16 * 0.1 * wolf.metabolism)


def test_partners_close_at_most_half_the_gap_and_so_never_swap_places():
    sim = stage({"dt": 1, "species.rabbit.reach": 0.01})
    female = Animal(sim, "rabbit", 50, 50, sex="female", age=20, state="LookingForMate")
    male = Animal(sim, "rabbit", 52, 50, sex="male", age=20, state="LookingForMate")
    sim.step()
    assert (female.x, male.x, female.pregnant) == (51, 51, 1)


def test_of_equally_near_targets_it_takes_the_lowest_id():
    for places in ([(55, 50), (45, 50)], [(45, 50), (55, 50)]):
        rabbit = Animal(stage(bushes=places), "rabbit", 50, 50, hunger=50)
        rabbit.sim.step()
        assert rabbit.goal_x == places[0][0]
