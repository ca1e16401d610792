import numpy as np
import pytest
from scipy import stats
from steered import assert_sound
from worlds import despite

import ecosim
from benchmarks import bee_experiments, bees
from ecosim.plots import axes
from ecosim.plots.bees import BeePlots

FLAT = {"cell_size": 10, "water": 0, "relief": 0, "boulders": 0, "trees": 0}
QUIET = ecosim.Record(frames=None, counts=100)


def field(size=200, *, dt=1, hive=(), plants=(), **rules):
    """Flat land with a hive in the west, no risk and no scouts."""
    scenario = {
        "dt": dt,
        "world": FLAT | {"size": [size, 200]},
        "bees": {"risk": 0, "scouting": 0} | rules,
        "hives.home": {"x": 50, "y": 100, "bees": 1} | dict(hive),
        "plants": dict(plants),
    }
    return ecosim.Simulation(scenario, seed=1)


def tell(sim, x, *, rows=slice(None), task=0):
    """Give bees a patch."""
    with sim.bees.edit("patch_x", "patch_y", "task") as (east, north, tasks):
        east[rows], north[rows], tasks[rows] = x, 100, task
    return sim


def feeder(distance, **numbers):
    return {"feeder": {"x": 50 + distance, "y": 100, "handling": 1200} | numbers}


@pytest.mark.parametrize("time_scale", [1, 50])
@pytest.mark.parametrize(
    ("distance", "cost", "efficiency", "circuits"),
    [(500, 15.36, 27.418, 31.80), (1500, 27.36, 14.954, 17.35)],
)
def test_the_known_trips(distance, cost, efficiency, circuits, time_scale):
    sim = field(1600, dt=0.1, plants=feeder(distance), giving_up=0, time_scale=time_scale)
    trip = tell(sim, 50 + distance).run(seconds=2000, record=QUIET).trips.iloc[0]
    assert (trip["sugar"], trip["distance"]) == (436.5, distance)
    assert [trip["cost"], trip["efficiency"], trip["circuits"]] == pytest.approx(
        [cost, efficiency, circuits], abs=0.006
    )
    assert trip["time"] - trip["left"] == pytest.approx(
        2 * distance / 6.5 + (1200 + 116) / time_scale, abs=0.6
    )


@despite("each leg of a search")
def test_a_dance_has_117_circuits_at_most_and_poisson_followers_half_of_whom_find_the_patch():
    sim = field(
        hive={"bees": 4000}, plants=feeder(100, handling=60), giving_up=0, search_time=1e4, sight=0.01
    )
    tell(sim, 150, rows=slice(200))
    dances = sim.run(seconds=335, record=QUIET).dances
    assert (len(dances), set(dances["circuits"])) == (200, {117})
    assert dances["followers"].mean() == pytest.approx(5.85, abs=0.5)
    assert dances["followers"].var() == pytest.approx(5.85, abs=1.8)
    sim.set({"bees.dancing": False})
    sim.step(300)
    recruits, lost = sim.hives["recruits"][0], sim.bees.is_("state", "Searching").sum()
    assert recruits == dances["followers"].sum()
    assert lost / recruits == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("distance", "chance"), [(500, 0.23), (1500, 0.5)])
def test_a_worse_patch_is_given_up_more_often(distance, chance):
    sim = tell(field(1600, hive={"bees": 1500}, plants=feeder(distance), followers=0), 50 + distance)
    first = sim.run(seconds=2000, record=QUIET).trips.drop_duplicates("bee")
    assert (first["circuits"] == 0).mean() == pytest.approx(chance, abs=0.04)


def received_along(species):
    """By each plant of a row, as one bee works its way along it once."""
    plants = {name: {"like": "white_clover", "count": 0} for name in set(species)}
    sim = field(plants=plants, constancy=0, most_visits=len(species), sight=5)
    ids = [sim.spawn(name, x=60 + 3 * place, y=100)[0] for place, name in enumerate(species)]
    tell(sim, 59)
    while not sim.hives["trips"][0]:
        sim.step()
    assert (sim.flowers["visits"] == 1).all()
    return sim.flowers["received"][sim.flowers.rows(ids)]


def test_pollen_reaches_the_kth_next_plant_with_the_known_weight():
    for k in range(1, 8):
        received = received_along(["a", *["b"] * (k - 1), "a"])
        assert (received[0], received[-1]) == (0, pytest.approx(0.3 * 0.7 ** (k - 1)))
    assert received_along(["a"] * 8) == pytest.approx(1 - 0.7 ** np.arange(8))


def test_a_plants_own_pollen_does_not_count():
    plants = {
        "white_clover": {"x": 60, "y": 100},
        "dandelion": {"count": 3, "x": [62, 61, 63], "y": [100, 102, 101], "nectar": 0.01},
    }
    sim = tell(field(plants=plants, constancy=0), 60)
    trips = sim.run(seconds=8000, record=QUIET).trips
    clover = sim.flowers.is_("species", "white_clover")
    assert sim.flowers["visits"][clover] > 3 * len(trips) > 0
    assert sim.flowers["pollinated"][clover] == 0
    assert (sim.flowers["pollinated"][~clover] > 0).all()


def test_bees_keep_to_one_species_on_nine_trips_in_ten():
    plants = {name: {"count": 2000} for name in ("white_clover", "oilseed_rape")}
    sim = tell(field(hive={"bees": 1000}, plants=plants, rest=0), 100)
    sim.step(1000)
    kinds, visits = sim.bees["donor_species"], sim.bees["visits"]
    assert visits.min() >= 7
    assert (kinds[:, :7] == kinds[:, :1]).all(axis=1).mean() == pytest.approx(0.9, abs=0.03)


@despite("each hop")
def test_a_pollen_trip_fills_the_baskets_and_takes_longer_to_unload():
    sim = tell(field(plants=feeder(65, pollen=20, handling=0)), 115, task=1)
    trip = sim.run(seconds=400, record=QUIET).trips.iloc[0]
    assert (trip["task"], trip["pollen"], trip["sugar"], sim.hives["pollen"][0]) == ("pollen", 15, 0, 10.015)
    assert trip["time"] - trip["left"] == pytest.approx(20 + 210, abs=4)


@despite("each hop")
def test_sugar_is_conserved():
    sim = ecosim.Simulation(
        ecosim.scenario("meadow").replace({"bees.risk": 3e-4, "bees.time_scale": 3000}), seed=1
    )
    honey = sim.hives["honey"].sum()
    for _ in range(4):
        sim.step(1000)
        sim.kill(sim.bees["id"][:5])
        stored = (sim.hives["honey"].sum() - honey) * 12780
        parts = [stored, sim.bees["sugar"].sum(), sim.hives["spent"].sum(), sim.hives["lost"].sum()]
        assert all(parts)
        assert sim.flowers["taken"].sum() == pytest.approx(sum(parts), rel=1e-10)
    assert sim.hives["births"].all()
    assert (sim.hives["bees"] == 300 + sim.hives["births"] - sim.hives["deaths"]).all()


@despite("32-bit rounding")
def test_what_bees_take_leaves_the_flowers_which_refill():
    sim = tell(field(plants={"bramble": {"x": 60, "y": 100, "refill": 1e9}}), 60)
    sim.step(200)
    assert sim.flowers["nectar"][0] == pytest.approx(38 * 6.82)
    assert sim.bees["nectar"][0] == pytest.approx(2 * 6.82)
    sim.kill(sim.hives["id"])
    sim.set({"plants.bramble.refill": 4000})
    sim.step(100)
    assert (len(sim.bees), sim.flowers["nectar"][0]) == (0, pytest.approx(39 * 6.82, rel=1e-4))


def test_a_worker_takes_21_days_and_its_price_and_an_adult_eats_11_mg_a_day():
    sim = field(hive={"bees": 100, "room": 110, "honey": 100}, time_scale=8640)
    sim.step(215)  # the first eggs are laid after a day of 10 s
    assert [sim.hives[name][0] for name in ("bees", "eggs", "larvae", "pupae")] == [100, 0, 0, 10]
    assert 100 - sim.hives["honey"][0] == pytest.approx(21.5 * 100 * 0.011 + 10 * 0.0654)
    assert 10 - sim.hives["pollen"][0] == pytest.approx(10 * 0.142)
    sim.step(7)
    assert len(sim.bees) == 110


def test_larvae_die_without_pollen_and_a_colony_without_honey():
    sim = field(hive={"bees": 100, "honey": 33, "pollen": 0}, time_scale=8640)
    sim.step(299)
    assert (len(sim.bees), sim.hives["pupae"][0]) == (100, 0)
    sim.step(200)
    assert (len(sim.bees), sim.hives["deaths"][0], sim.hives["eggs"][0]) == (0, 100, 0)


@pytest.mark.parametrize(("area", "risk"), [([140, 90, 160, 110], 1.1e-3), ([0, 0, 200, 50], 1e-4)])
def test_bees_outside_die_at_the_stated_risk_and_more_in_a_sprayed_area(area, risk):
    spray = {"spray": {"area": area, "risk": 1e-3}}
    sim = tell(
        field(hive={"bees": 8000}, plants=feeder(100), risk=1e-4, hazards=spray, rest=0),
        150,
        rows=slice(4000),
    )
    sim.step(1000)
    assert sim.hives["deaths"][0] / 4000 == pytest.approx(1 - np.exp(-1000 * risk), abs=0.025)
    assert sim.bees.is_("state", "Resting").sum() == 4000


def test_bees_fly_above_land_and_water_at_their_speed_and_within_the_world():
    from ecosim.rays.bodies import surface_heights

    sim, over_water = ecosim.Simulation("meadow", seed=1), 0
    for _ in range(20):
        sim.step(15)
        before, count = sim.bees.points(), len(sim.bees)
        sim.step()
        x, y = sim.bees.points().T
        above = sim.bees["z"] - surface_heights(sim.terrain, x, y)
        assert 0.34 < above.min() < 1.99 < above.max() < 2.01
        assert 0 <= min(x.min(), y.min()) < max(x.max(), y.max()) < 400
        assert count != len(x) or np.hypot(*(sim.bees.points() - before).T).max() == pytest.approx(
            1.3, abs=1e-3
        )
        over_water += (sim.terrain.ground[y.astype(int), x.astype(int)] == 2).sum()
    assert over_water
    assert set(sim.bees.to_pandas()["state"]) >= {"Searching", "Outbound", "Foraging", "Returning"}


def test_flowers_stand_at_random_in_patches_or_on_a_class():
    plants = {
        "dandelion": {"count": 300},
        "white_clover": {"count": 300, "patches": 1, "patch_radius": 10},
        "bramble": {"count": 50, "on": "forest"},
        "oilseed_rape": {"count": 50, "on": "bare"},
    }
    sim = ecosim.Simulation({"base": "forest", "plants": plants}, seed=1)
    at = {name: sim.flowers.points(sim.flowers.is_("species", name)) for name in plants}
    cells = {name: tuple(points.astype(int).T[::-1]) for name, points in at.items()}
    assert np.ptp(at["dandelion"], axis=0).min() > 180
    assert 10 < np.ptp(at["white_clover"], axis=0).max() <= 20
    assert (sim.terrain.cover[cells["bramble"]] == 1).all()
    assert (sim.terrain.ground[cells["oilseed_rape"]] == 1).all()
    assert len(sim.run(seconds=1).frame(index=-1).flowers) == 700


def test_blossoms_follow_their_bushes_and_set_the_yield():
    bushes = {"count": 4, "growth": [2, 2], "pollinator_dependence": 0.8}
    sim = ecosim.Simulation({"world": FLAT, "food.bushes": bushes, "hives.none.count": 0}, seed=1)
    sim.kill(sim.bushes["id"][0])
    sim.spawn("bushes", x=5, y=5)
    rows = sim.bushes.rows(sim.flowers["bush"])
    assert np.array_equal(sim.flowers.points(), sim.bushes.points(rows))
    with sim.flowers.edit("pollinated") as share:
        share[:] = [0, 0.25, 0.5, 1]
    sim.step(100)
    assert sim.bushes["berries"][rows] == pytest.approx(2 * (0.2 + 0.8 * share), rel=1e-3)
    sim.set({"bees.time_scale": 1728})
    sim.step(1000)
    assert sim.flowers["pollinated"] == pytest.approx(share / np.e, rel=0.01)
    with pytest.raises(ecosim.ScenarioError, match="only with their bush"):
        sim.kill(sim.flowers["id"][0])


def test_the_colony_picks_the_richer_feeder_and_less_so_without_dancing():
    on, off = (
        np.array([bee_experiments.feeders(seed, dancing=d) for seed in range(20)]) for d in (True, False)
    )
    assert ((on[..., 0] / on.sum(axis=2)).mean(axis=0) >= 0.75).all()
    assert (off[..., 0].mean(axis=0) < on[..., 0].mean(axis=0) / 2).all()


def test_without_hives_berries_and_then_rabbits_fall():
    """Shorter than the experiment of the docs."""
    pairs = [
        [bee_experiments.food_web(seed, hives=h, seconds=500) for h in (True, False)] for seed in range(20)
    ]
    assert min(kept["smallest_colony"] for kept, _ in pairs) > 100
    for name in ("berries", "rabbit"):
        change = stats.ttest_rel(*([pair[side][name] for pair in pairs] for side in (1, 0)))
        assert change.confidence_interval().high < 0


def test_with_no_dependence_the_animals_are_those_of_a_run_with_no_bees():
    with_bees = ecosim.scenario("pollination").replace({"food.bushes.pollinator_dependence": 0})
    sims = [
        ecosim.Simulation(s, seed=1) for s in (with_bees, with_bees.replace({"hives": None, "plants": None}))
    ]
    for sim in sims:
        sim.step(3000)
    assert (sims[0].flowers["visits"].any(), len(sims[1].bees), len(sims[1].flowers)) == (True, 0, 0)
    for table in ("animals", "bushes", "carcasses"):
        first, second = (getattr(sim, table) for sim in sims)
        assert all(first[name].tobytes() == second[name].tobytes() for name in second)


def test_threads_the_vector_path_and_batching_change_no_bit():
    start, digests = ecosim.Simulation(bees.meadow(13_000), seed=1), set()
    start.step(300)
    for threads, vector, batch in ((1, False, 100), (2, True, 1), (3, True, 100)):
        sim = start.fork()
        sim._engine.execute_with(threads=threads, vector=vector)
        for _ in range(100 // batch):
            sim.step(batch)
        digests.add(sim.digest())
    assert len(digests) == 1
    assert_sound(sim)


@pytest.fixture(scope="module")
def meadow():
    sim = ecosim.Simulation("meadow", seed=1)
    sim.step(200)
    return sim.fork(), sim, sim.run(seconds=100, record=ecosim.Record(frames=20))


def test_the_records_agree_with_the_simulation(meadow):
    start, sim, run = meadow
    for table, name in ((run.trips, "trips"), (run.dances, "dances")):
        assert len(table) == (sim.hives[name] - start.hives[name]).sum() > 0
    assert np.array_equal(run.visits["visits"], sim.flowers["visits"] - start.flowers["visits"])
    assert run.visits["distance"].to_numpy() == pytest.approx(
        sim.hives.nearest(sim.flowers.points())[1], abs=1e-3
    )
    assert np.array_equal(run.colonies["honey"][-2:], sim.hives["honey"])
    last = run.pollination.query("time == 140").set_index("plant").loc["dandelion"]
    assert last["pollinated"] == pytest.approx(
        sim.flowers["pollinated"][sim.flowers.is_("species", "dandelion")].mean()
    )
    assert last["foragers"] == sim.bees.is_("plant", "dandelion").sum()
    without = ecosim.Simulation("testing-ground").run(seconds=1)
    assert len(without.frame(index=0).bees) == 0
    with pytest.raises(ecosim.ScenarioError, match="no bees"):
        BeePlots(without).colony()


def test_the_plots_show_the_records(meadow):
    _, sim, run = meadow
    lines = BeePlots(run).colony("honey", ax=axes.new_axes()).lines
    assert [line.get_ydata()[-1] for line in lines] == list(sim.hives["honey"])
    dots = BeePlots(run).forage_map(ax=axes.new_axes()).collections[1]
    assert dots.get_array().sum() == run.visits["visits"].sum()
    lines = BeePlots(run).visits_by_distance(bins=1, ax=axes.new_axes()).lines
    assert [line.get_ydata()[0] for line in lines] == list(
        run.visits.groupby("species", observed=True)["visits"].mean()
    )


def test_a_dusty_bee_trails_pollen(meadow):
    from ecosim.render.snapshot import Snapshot

    frame = meadow[2].frame(index=-1)
    dusty = frame.bees["id"][np.argmax(frame.bees["dusting"] * frame.bees.is_("state", "Returning"))]
    clean = Snapshot.of(frame)
    clean.tables["bees"] = clean.bees.changed(dusting=0 * frame.bees["dusting"])
    with ecosim.Renderer(160, 120) as renderer:
        a, b = (renderer.render(s, camera=ecosim.Camera.follow(dusty, distance=1)) for s in (frame, clean))
    assert 5 < (a != b).any(axis=2).sum() < 2000


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"plants.dandelon.count": 1}, "did you mean 'dandelion'"),
        ({"plants.colony.like": "feeder"}, "hives.colony: the name"),
        ({"hives.colony.x": [1, 2, 3]}, "hives.colony.x: must be one number or count = 2"),
        ({"hives.colony.x": -4}, "hives.colony: .* not walkable"),
        ({"plants.dandelion.area": [900, 900, 950, 950]}, "plants.dandelion: there is no grass"),
        ({"bees.brood_days": [3, 6, 30]}, "bees.brood_days"),
        ({"hives.colony.bees": 900_000_000}, "too large for memory"),
    ],
)
def test_bad_bee_scenarios_name_their_key(changes, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        ecosim.Simulation(ecosim.scenario("meadow").replace(changes))


@pytest.mark.parametrize("time_scale", [20, 60, 120, 600])
def test_bees_scout_at_the_same_rate_when_a_step_outlasts_their_pause(time_scale):
    sim = field(hive={"bees": 20_000, "room": 20_000}, scouting=0.05, time_scale=time_scale, search_time=1e6)
    sim.step(600 // time_scale)
    resting = sim.bees["state"] == 0
    sim.step(1200 // time_scale)
    still = (sim.bees["state"][resting] == 0).mean()
    assert still == pytest.approx(np.exp(-0.05 * 1200 / 60), abs=0.025)


@despite("each leg of a search")
def test_a_risk_compounds_over_a_long_step():
    sim = field(dt=5, hive={"bees": 20_000, "room": 20_000}, scouting=1, rest=0, search_time=1e6, risk=0.1)
    sim.step(2)
    before = len(sim.bees)
    sim.step(1)
    assert len(sim.bees) / before == pytest.approx(0.9**5, abs=0.02)
