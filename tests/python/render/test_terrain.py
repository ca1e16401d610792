import numpy as np
import pytest
from render.stage import BARE, BLOCKED, BOULDER, NODATA, PLAIN, TREE, WATER, at, changed, hills, land, world

from ecosim.render import Camera, Renderer


def drawn_heights(renderer, source, camera):
    eye = camera.view(source, renderer.width / renderer.height).eye
    return eye[2] - renderer.render_depth(source, camera=camera, style=PLAIN.replace(lod=False))[::-1]


def test_decoded_vertices_match_the_heights_to_16_bits(renderer):
    height = 2000 + hills(240, 320, amplitude=60, roughness=3)
    camera = Camera.top_down(width=320 * 4)  # a pixel on each cell's centre
    drawn = drawn_heights(renderer, world(terrain=land(height, cell_size=4)), camera)
    assert np.abs(drawn - height).max() < np.ptp(height) / 65535
    assert renderer.stats.terrain_vertex_bytes == 4 * renderer.stats.terrain_vertices


def test_water_lies_at_its_level_or_on_the_ground_above_it(renderer):
    height, ground = np.zeros((240, 320)), np.zeros((240, 320))
    height[:, :100], height[:, 200:] = -3, 9
    ground[:100] = WATER
    drawn = drawn_heights(
        renderer, world(terrain=land(height, ground=ground, water_level=-1)), Camera.top_down(width=320)
    )
    assert drawn[[50, 50, 200], [50, 250, 50]] == pytest.approx([-1, 9, -3], abs=1e-3)


def test_each_kind_of_ground_has_its_colour_in_its_place(renderer):
    ground, cover = np.zeros((2, 48, 64))
    ground[24:, :16], ground[24:, 16:32], ground[24:, 32:], cover[24:, 48:] = WATER, BARE, BLOCKED, NODATA
    source = world(terrain=land(0 * ground, ground=ground, cover=cover))
    image = renderer.render(source, camera=Camera.top_down(width=64), style=PLAIN).astype(int)
    water, sand, rock, nodata = image[60, [40, 120, 200, 280]]
    grass = image[180, 160]
    assert (water.argmax(), sand.argmax(), grass.argmax()) == (2, 0, 1)
    assert max(np.ptp(rock), np.ptp(nodata)) < 25
    assert nodata.min() > rock.max() + 30
    is_blue = image[..., 2] > image[..., 0] + 20
    assert is_blue[60].sum() == pytest.approx(80, abs=2)
    assert is_blue[:, 40].sum() == pytest.approx(120, abs=2)


def test_normals_light_slopes_by_how_they_face_the_sun(renderer):
    roof = 20 - 0.3 * np.abs(np.arange(64) - 31.5) * np.ones((48, 1))
    source, camera = world(terrain=land(roof, ground=BARE)), Camera.top_down(width=64)
    west, east = renderer.render(source, camera=camera, style=PLAIN.replace(sun_azimuth=270))[
        120, [80, 240], 0
    ]
    assert west > 1.1 * east
    west, east = renderer.render(source, camera=camera, style=PLAIN.replace(sun_azimuth=0))[120, [80, 240], 0]
    assert west == east


def test_steep_grass_turns_to_rock(renderer):
    ramp = np.maximum(0, np.arange(64) - 32) * np.full((48, 1), 1.5)
    image = renderer.render(world(terrain=land(ramp)), camera=Camera.top_down(width=64), style=PLAIN)
    level, steep = image[120, [80, 240]].astype(int)
    assert level[1] > level[0] + 15
    assert np.ptp(steep[:2]) < 6


@pytest.mark.parametrize("azimuth", [20, 140, 260])
def test_no_sky_shows_through_the_seams_between_lods(renderer, azimuth):
    source = world(terrain=land(hills(900, 900, amplitude=2, roughness=0.25)))
    camera = Camera.orbit((450, 450), distance=40, elevation=38, azimuth=azimuth, fov=50)
    depth = renderer.render_depth(source, camera=camera, style=PLAIN.replace(detail=0.4))
    assert np.count_nonzero(renderer.stats.chunks) >= 2
    assert np.isfinite(depth).all()


def test_far_chunks_are_coarser_and_those_out_of_view_are_culled(renderer):
    source = world(terrain=land(hills(512, 512)))
    camera = Camera.look_at((256, 256, 30), (256, 350, 0))
    coarse = renderer.render_depth(source, camera=camera, style=PLAIN)
    with_lods = renderer.stats
    fine = renderer.render_depth(source, camera=camera, style=PLAIN.replace(lod=False))
    assert min(with_lods.chunks) > 0
    assert with_lods.triangles < renderer.stats.triangles / 3
    assert sum(renderer.stats.chunks) < 17 * 17 / 3
    both = np.isfinite(coarse) & np.isfinite(fine)
    assert np.median(np.abs(coarse[both] / fine[both] - 1)) < 0.005


def test_a_29_km_world_renders_in_bounded_memory():
    wave = (40 * np.sin(np.arange(7250) / 90)).astype(np.float32)
    source = world(terrain=land(wave + wave[:, None], cell_size=4))
    tour = [Camera.orbit((place, place), distance=200, elevation=30) for place in range(1000, 29000, 4000)]
    with Renderer(160, 120, terrain_memory=1) as small:
        first, meshed = small.render_depth(source, camera=tour[0], style=PLAIN), 0
        for camera in [Camera(), *tour[1:]]:
            small.render_depth(source, camera=camera, style=PLAIN)
            assert 0 < small.stats.terrain_bytes <= 1e6
            assert small.stats.triangles < 100_000
            meshed += small.stats.chunks_meshed
        again = small.render_depth(source, camera=tour[0], style=PLAIN)
        assert small.stats.chunks_meshed > 0  # they had been evicted
    assert meshed > 50
    assert np.array_equal(first, again)


def test_chunks_are_meshed_once(renderer):
    source, meshed = world(terrain=land(hills(100, 100))), []
    for _ in range(2):
        renderer.render_depth(source, style=PLAIN)
        meshed.append(renderer.stats.chunks_meshed)
    assert meshed[0] > meshed[1] == 0


@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (31, 32), (32, 33), (256, 255)])
def test_the_mesh_ends_exactly_at_the_edges_of_the_world(renderer, shape):
    source, scale = world(terrain=land(np.zeros(shape), cell_size=200 / max(shape))), 200 / max(shape)
    depth = renderer.render_depth(source, camera=Camera.top_down((110, 110), width=320), style=PLAIN)
    assert np.isfinite(depth).sum() == round(shape[0] * scale) * round(shape[1] * scale)


def test_ground_is_textured_near_and_mipmaps_keep_it_from_shimmering_far(renderer):
    def sand(width, **changes):
        source, camera = world(terrain=land(np.zeros((64, 64)), ground=BARE)), Camera.top_down(width=width)
        return renderer.render(source, camera=camera, style=PLAIN.replace(**changes))[..., 0].astype(float)

    assert sand(6, textures=True).std() > 3 > sand(6).std()
    shimmer = (sand(50, textures=True) - sand(50, textures=True, supersample=4)).std()
    assert shimmer < 1.5


def test_near_water_ripples_with_time(renderer):
    lake = world(terrain=land(np.zeros((64, 64)), ground=WATER, water_level=2))
    options = {"camera": Camera.orbit((32, 32), distance=10), "style": PLAIN.replace(textures=True)}
    assert changed(renderer.render(lake, **options), renderer.render(at(lake, 3), **options), 3).mean() > 0.2


def test_trees_and_boulders_stand_on_their_cells(renderer):
    cover = np.zeros((48, 64))
    cover[10, 20], cover[30, 50] = TREE, BOULDER
    source, camera = world(terrain=land(0 * cover, cover=cover)), Camera.top_down(width=64)
    heights = drawn_heights(renderer, source, camera)
    assert 4 < heights[52, 102] < 10
    assert 0.3 < heights[152, 252] < 1.5
    assert (heights > 0.01).mean() < 0.02


def test_grass_grows_only_on_grass_and_near_the_eye(renderer):
    def tufts(ground, distance):
        source = world(terrain=land(np.zeros((64, 64)), ground=ground))
        renderer.render_depth(
            source, camera=Camera.orbit((32, 32), distance=distance), style=PLAIN.replace(grass=True)
        )
        return renderer.stats.scenery

    assert tufts(0, 5) > 50
    assert tufts(BARE, 5) == tufts(0, 200) == 0


def test_in_the_wind_roots_stay_while_tips_move(renderer):
    cover = np.zeros((64, 64))
    cover[32, 32] = TREE
    source, style = world(terrain=land(0 * cover, cover=cover)), PLAIN.replace(wind=5, wind_direction=90)
    camera = Camera.look_at((32.5, 12, 0.02), (32.5, 32.5, 0.02), fov=50)  # the ground is edge on

    def outline(time, style):
        return np.isfinite(renderer.render_depth(at(source, time), camera=camera, style=style))[:120]

    moved = outline(0, style) ^ outline(1.4, style)
    assert outline(0, style)[114:119].any()
    assert moved[114:].sum() <= 1  # the lowest half metre
    assert moved[:80].sum() > 50
    period = style.wind_wavelength / style.wind_speed
    assert (outline(0, style) ^ outline(period, style)).sum() <= 2
    assert np.array_equal(outline(0, style.replace(wind=0)), outline(1.4, style.replace(wind=0)))
