import numpy as np
import pytest
from render.stage import SPECIES, WATER, animals, hills, land, table, world
from scipy.interpolate import RegularGridInterpolator

import ecosim
from ecosim.rays import bodies, raycast

HEIGHT = hills(40, 50, amplitude=2, roughness=0.2).astype(np.float32)
TERRAIN = land(HEIGHT, ground=WATER * (HEIGHT < -1.5), cell_size=2, water_level=-1.5)
SURFACE = RegularGridInterpolator(
    (np.arange(1, 80, 2), np.arange(1, 100, 2)), np.maximum(HEIGHT, -1.5).astype(float)
)


def surface(points):
    return SURFACE(np.clip(points[..., 1::-1], 1, (79, 99)))


@pytest.fixture(scope="module")
def scene():
    random = np.random.default_rng(3)
    places = random.uniform(0, (100, 80), (1500, 2)).astype(np.float32)
    herd = animals(np.resize(SPECIES, 1500), *places.T, age=random.uniform(0, 30, 1500), maturity=20.0)
    source = world(herd.changed(id=random.permutation(1500) + 10), TERRAIN)
    radii = bodies.radii(source, "animals").astype(float)
    origins = random.uniform((-10, -10, 0.1), (110, 90, 3), (500, 3))
    origins[:, 2] += surface(origins)
    directions = random.normal(size=(500, 3)) * (1, 1, 0.1)
    directions[:30] = np.resize([(1, 0, 0), (0, -1, 0), (0, 0, -1)], (30, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return source, np.column_stack([places, surface(places) + radii]), radii, origins, directions


def test_nearest_hits_equal_a_scan_of_every_animal(scene):
    source, centers, radii, origins, directions = scene
    gaps = centers - origins[:, None]
    along, squared = np.einsum("rak,rk->ra", gaps, directions), (gaps**2).sum(axis=-1)
    with np.errstate(invalid="ignore"):
        entry = np.where(squared <= radii**2, 0, along - np.sqrt(radii**2 - squared + along**2))
    entry = np.where((entry >= 0) & (entry <= 40), entry, np.inf)
    hits = raycast(source, origins, 7 * directions, max_distance=40, terrain=False)
    assert 100 < np.isfinite(hits.distance).sum() < 450
    assert hits.distance == pytest.approx(entry.min(axis=1), abs=1e-4)
    unique = (hits.distance > 0) & np.isfinite(hits.distance)
    assert np.array_equal(hits.row[unique], entry.argmin(axis=1)[unique])
    assert np.array_equal(hits.id, np.where(hits.row >= 0, source.animals["id"][hits.row], -1))


def test_terrain_hits_equal_a_fine_march(scene):
    source, _, _, origins, directions = scene
    steps = np.arange(0, 40, 0.02)
    points = origins[:, None] + directions[:, None] * steps[:, None]
    inside = ((points[..., :2] >= 0) & (points[..., :2] <= (100, 80))).all(axis=-1)
    buried = inside & (points[..., 2] <= surface(points))
    marched = np.where(buried.any(axis=1), steps[buried.argmax(axis=1)], np.inf)
    hits = raycast(source, origins, directions, max_distance=steps[-1], mask=())
    assert 100 < np.isfinite(marched).sum() < 450
    assert hits.distance == pytest.approx(marched, abs=0.0201)
    from_above = np.isfinite(marched) & inside[:, 0]
    assert hits.point[from_above, 2] == pytest.approx(surface(hits.point[from_above]), abs=1e-6)


def test_the_terrain_hides_what_lies_behind_it(scene):
    source, _, _, origins, directions = scene
    both = raycast(source, origins, directions)
    ground, herd = (
        raycast(source, origins, directions, mask=()),
        raycast(source, origins, directions, terrain=False),
    )
    hidden = ground.distance < herd.distance
    assert (hidden & (herd.id >= 0)).sum() > 5
    assert np.array_equal(both.distance, np.minimum(ground.distance, herd.distance))
    assert np.array_equal(both.table, np.where(hidden, "terrain", herd.table))


@pytest.mark.parametrize("radius", [0.7, 3])
def test_the_cone_method_is_algorithm_1(scene, radius):
    source, centers, radii, origins, directions = scene
    centers, expected = centers + np.outer(radius - radii, (0, 0, 1)), []
    for origin, direction in zip(origins, directions, strict=True):
        squared = ((centers - origin) ** 2).sum(axis=1)
        cosine = (centers - origin) @ direction / np.sqrt(squared)
        on_ray = origin + np.outer(np.sqrt(squared), direction)
        passes = (squared <= 30**2) & (cosine >= 0.9875 + 0.0125 * squared / 30**2)
        passes &= ((on_ray - centers) ** 2).sum(axis=1) <= radius**2
        expected.append(np.where(passes, cosine, 0).argmax() if passes.any() else -1)
    hits = raycast(source, origins, directions, max_distance=30, method="cone", radius=radius)
    assert (hits.row >= 0).sum() > 100
    assert hits.row.tolist() == expected


def test_mask_and_ignore_choose_what_may_be_hit():
    source = world(
        animals(["wolf", "rabbit", "deer"], x=[10.0, 20.0, 30.0]), bushes=table(50, x=40.0, y=32.0)
    )

    def first(**options):
        hits = raycast(source, (10, 32, 0.3), (1, 0, 0), **options)
        return hits.table[0], hits.id[0], hits.row[0]

    assert first() == ("animals", 0, 0)
    assert first(ignore=0) == ("animals", 1, 1)
    assert first(mask=["deer", "bushes"]) == first(mask=np.array([False, False, True])) == ("animals", 2, 2)
    assert first(mask="bushes") == ("bushes", 50, 0)
    assert first(mask="bear") == first(ignore=0, max_distance=5) == ("", -1, -1)


def test_edge_cases():
    assert len(raycast(world(), np.empty((0, 3)), (0, 0, -1))) == 0
    up, down, away = raycast(world(), (5, 5, 0), [(0, 1, 1), (0, 1, -1), (0, 0, 1)]).distance
    assert (up, down, away) == (np.inf, 0, np.inf)
    assert raycast(world(animals(id=[8, 3])), (0, 32, 0.5), (1, 0, 0)).id[0] == 3  # a tie
    bee = table(9, x=20.0, y=32.0, z=6.0)
    assert raycast(world(bees=bee), (0, 32, 6), (1, 0, 0)).distance[0] == pytest.approx(19.94)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"directions": (0, 0, 0)}, "direction 0 has no length"),
        ({"origins": (0, np.nan, 0)}, "origins must be finite"),
        ({"origins": (1, 2)}, "origins needs 3 coordinates"),
        ({"origins": np.ones((2, 3)), "directions": np.ones((3, 3))}, "2 origins but 3 directions"),
        ({"max_distance": np.nan}, "max_distance must be above 0"),
        ({"method": "exact"}, "choose from nearest, cone"),
        ({"mask": ["wolfs"]}, "did you mean 'wolf'"),
        ({"mask": [True, False]}, "needs 1 values"),
        ({"ignore": 1.5}, "ignore must be one id"),
    ],
)
def test_bad_rays_are_named(options, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        raycast(world(animals()), **{"origins": (0, 0, 1), "directions": (1, 0, 0), **options})
