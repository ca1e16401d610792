import ctypes
import gzip
import http.server
import os
import sqlite3
import struct
import subprocess
import sys
import threading

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasters import HEIGHTS, NORTH_UP, geotiff, terrain
from worlds import BLOCKED, GRASS, WATER

import ecosim
from ecosim.terrain import raster_files
from ecosim.terrain.gdal import offline_rasterio

pytestmark = pytest.mark.filterwarnings(
    "ignore::PendingDeprecationWarning", "ignore::rasterio.errors.NotGeoreferencedWarning"
)
BYTES = NORTH_UP.astype("u1")
GRID = (
    "ncols 4\nnrows 3\nxllcorner 1000\nyllcorner 2000\ncellsize 30\n30 31 32 33\n20 21 22 23\n10 11 12 13\n"
)
WORLD_FILE = "30\n0\n0\n-30\n500015\n4000075\n"


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blocked(land):
    return np.argwhere(land.ground == BLOCKED).tolist()


@pytest.mark.parametrize(
    "data",
    [
        GRID.encode("utf-8-sig"),
        GRID.replace("\n", "\r\n").encode("utf-16"),
        GRID.replace("\n", "\r").encode(),
        ("\n  " + GRID.replace("\n", " \n\n").replace(" ", "\t") + "\x1a").encode(),
        GRID.replace(" ", "\xa0").encode("cp1252"),
        gzip.compress(GRID.encode("utf-16")),
        ("north: 2090\nsouth: 2000\neast: 1120\nwest: 1000\nrows: 3\ncols: 4\n" + GRID[-36:]).encode(),
    ],
    ids=["bom", "utf-16", "cr", "spaced", "no-break", "gzip", "grass"],
)
def test_a_grid_as_people_save_it_is_read_and_left_as_it_was(tmp_path, data):
    (path := tmp_path / "a b!.txt").write_bytes(data)
    land = terrain(elevation=path)
    assert (land.height.tolist(), land.transform) == (HEIGHTS, (30, 0, 1000, 0, 30, 2000))
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cellsize 30", "cellsize 30km", "line 5: '30km'"),
        ("cellsize 30\n", "", "lacks cellsize"),
        ("cellsize 30", "cellsize -30", "above 0"),
        ("ncols", "My valley\nncols", "line 1: 'My'"),
        ("21", "2_1", "line 7"),
        (GRID, "", "it is empty"),
    ],
)
def test_a_grid_in_doubt_is_refused(tmp_path, old, new, message):
    (tmp_path / "a.asc").write_text(GRID.replace(old, new))
    with pytest.raises(ecosim.ScenarioError, match=message):
        terrain(elevation="a.asc")


def test_a_grid_may_begin_with_nan_and_a_comma_may_be_in_doubt(tmp_path):
    (tmp_path / "a.asc").write_text(GRID.replace("30 31", "NaN 1,250"))
    with pytest.warns(ecosim.ScenarioWarning, match="1,250 is taken as a decimal"):
        land = terrain(elevation="a.asc")
    assert (blocked(land), land.height[2, 1]) == ([[2, 0]], 1.25)


@pytest.mark.parametrize(
    ("header", "mark"), [("", "*"), ("null: *\n", "*"), ("null: NA\n", "NA"), ("type: int\n", "nan")]
)
def test_a_grass_grid_marks_its_gaps(tmp_path, header, mark):
    place = "north: 2090\nsouth: 2000\neast: 1120\nwest: 1000\nrows: 3\ncols: 4\n"
    (tmp_path / "a.txt").write_text(place + header + GRID[-36:].replace("30", mark))
    assert blocked(terrain(elevation="a.txt")) == [[2, 0]]


def test_an_esri_binary_grid_has_the_unit_of_its_prj(tmp_path):
    def start(size):
        return struct.pack(">6s18xi72x", b"\0\0\x27\x0a\xff\xff", size // 2)

    parts = {
        "hdr": struct.pack(">16s2i232x2d16x5i", b"GRID1.2", 2, 0, 10, 10, 1, 1, 4, 1, 3),
        "dblbnd": struct.pack(">4d", 500_000, 4_000_000, 500_040, 4_000_030),
        "sta": struct.pack(">4d", 10, 33, 20, 5),
        "w001001": start(150) + struct.pack(">H", 24) + NORTH_UP.astype(">f4").tobytes(),
        "w001001x": start(108) + struct.pack(">2i", 50, 24),
        "prj": b"Projection UTM\nZone 13\nDatum WGS84\nZunits FEET\nUnits METERS\n",
    }
    for name, data in parts.items():
        (tmp_path / f"{name}.adf").write_bytes(data)
    land = terrain(elevation="hdr.adf")
    assert (land.height / 0.3048, land.cell_size) == (pytest.approx(np.array(HEIGHTS)), 10)


def test_the_prj_that_arcgis_writes_for_an_unknown_system_names_none(tmp_path):
    (tmp_path / "a.asc").write_text(GRID)
    (tmp_path / "a.prj").write_text("{B286C06B-0879-11D2-AACA-00C04FA33C20}")
    land = terrain(elevation="a.asc")
    assert (land.cell_size, land.crs) == (30, "")


def test_a_geopackage_must_hold_one_raster_and_no_view():
    geotiff("a.gpkg", BYTES, driver="GPKG")
    geotiff("a.gpkg", BYTES, driver="GPKG", raster_table="b", append_subdataset="YES")
    with pytest.raises(ecosim.ScenarioError, match="2 rasters"):
        terrain(elevation="a.gpkg")
    database = sqlite3.connect(geotiff("b.gpkg", BYTES, driver="GPKG"))
    database.execute("CREATE VIEW computed AS SELECT 1")
    database.close()
    with pytest.raises(ecosim.ScenarioError, match="SQL view"):
        terrain(elevation="b.gpkg")


def test_a_gzipped_grid_keeps_its_side_files_and_has_a_limit(tmp_path, monkeypatch):
    (tmp_path / "a.asc.gz").write_bytes(gzip.compress(GRID.encode()))
    (tmp_path / "a.prj").write_text(
        "Projection UTM\nZone 13\nDatum WGS84\nZunits FEET\nUnits METERS\n", "utf-16"
    )
    assert terrain(elevation="a.asc.gz").height[0, 0] == pytest.approx(3.048)
    monkeypatch.setattr(raster_files, "MOST_UNPACKED", 50)
    with pytest.raises(ecosim.ScenarioError, match="unpacks to over"):
        terrain(elevation="a.asc.gz", seed=2)


@pytest.mark.parametrize(
    ("driver", "name"),
    [
        ("HFA", "a.img"),
        ("EHdr", "a.bil"),
        ("ENVI", "a.dat"),
        ("SAGA", "a.sdat"),
        ("RST", "a.rst"),
        ("RRASTER", "a.grd"),
        ("GS7BG", "a.grd"),
        ("GSAG", "a.grd"),
        ("XYZ", "a.xyz"),
        ("GPKG", "a.gpkg"),
        ("BT", "a.bt"),
        ("ZMap", "a.dat"),
    ],
)
def test_other_listed_formats_open(driver, name):
    land = terrain(elevation=geotiff(name, NORTH_UP.astype("f4"), driver=driver))
    assert (land.height.tolist(), land.cell_size) == (HEIGHTS, 10)


@pytest.mark.parametrize(
    ("unit", "metres"), [("cm", 0.01), ("Kilometres", 1000), ("mm", 0.001), ("ft", 0.3048), ("m a.s.l.", 1)]
)
def test_the_unit_of_heights_is_honoured(unit, metres):
    with rasterio.open(geotiff("a.tif", BYTES), "r+") as file:
        file.units, file.scales, file.offsets = [unit], [2], [1]
    assert terrain(elevation="a.tif").height[0, 0] == pytest.approx(21 * metres)


@pytest.mark.parametrize(
    ("unit", "scale", "message"), [("m2 s-2", 1, "no known length"), ("cm", 2, "takes the place of")]
)
def test_a_unit_that_is_not_used_warns(unit, scale, message):
    with rasterio.open(geotiff("a.tif", BYTES), "r+") as file:
        file.units = [unit]
    with pytest.warns(ecosim.ScenarioWarning, match=message):
        assert terrain(elevation="a.tif", height_scale=scale).height[0, 0] == 10 * scale


@pytest.mark.parametrize(("name", "side"), [("a.png", "a.pgw"), ("a.tif", "a.TFW"), ("a.bmp", "a.wld")])
def test_side_files_place_a_picture_even_when_they_come_later(tmp_path, name, side):
    Image.fromarray(BYTES).save(name)
    assert terrain(elevation=name).cell_size == 1
    (tmp_path / side).write_text(WORLD_FILE, "utf-8-sig")
    (tmp_path / "a.prj").write_text(rasterio.CRS.from_epsg(32613).to_wkt())
    (tmp_path / f"{name}.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><NoDataValue>33</NoDataValue></PAMRasterBand></PAMDataset>'
    )
    land = terrain(elevation=name)
    assert (land.transform, land.height[0].tolist()) == ((30, 0, 500_000, 0, 30, 4_000_000), HEIGHTS[0])
    assert blocked(land) == [[2, 3]]
    assert "UTM zone 13N" in land.crs


def test_a_format_that_is_read_without_side_files_refuses_one_that_has_a_say(tmp_path):
    np.save("a.npy", BYTES)
    band = '<PAMDataset><PAMRasterBand band="1">{}</PAMRasterBand></PAMDataset>'
    (side := tmp_path / "a.npy.aux.xml").write_text(band.format("<Histograms/>"))
    assert terrain(elevation="a.npy").height.shape == BYTES.shape
    side.write_text(band.format("<NoDataValue>33</NoDataValue>"))
    with pytest.raises(ecosim.ScenarioError, match=r"a\.npy\.aux\.xml gives its NoDataValue"):
        terrain(elevation="a.npy")


@pytest.mark.parametrize(
    ("side", "text", "message"),
    [
        ("a.pgw", "30\n0\n0\n", "six numbers"),
        ("a.pgw", WORLD_FILE.replace("\n0\n", "\n5\n"), "rotated"),
        ("a.prj", "UTM, I think", r"\.prj"),
        ("a.png.aux.xml", "<PAMDataset>", "damaged"),
    ],
)
def test_a_bad_side_file_is_not_passed_over(tmp_path, side, text, message):
    Image.fromarray(BYTES).save("a.png")
    (tmp_path / "a.pgw").write_text(WORLD_FILE)
    (tmp_path / side).write_text(text)
    with pytest.raises(ecosim.ScenarioError, match=message):
        terrain(elevation="a.png")


def test_alpha_a_mask_and_a_mark_all_hide_cells():
    geotiff("alpha.tif", np.array([BYTES, 255 * (BYTES != 33)], "u1"), alpha="YES", nodata=10)
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False),
        rasterio.open(geotiff("mask.tif", BYTES, nodata=10), "r+") as file,
    ):
        file.write_mask(BYTES != 33)
    assert (
        blocked(terrain(elevation="alpha.tif")) == blocked(terrain(elevation="mask.tif")) == [[0, 0], [2, 3]]
    )


def test_a_turned_picture_and_control_points_are_refused():
    exif = Image.Exif()
    exif[274] = 3
    Image.fromarray(BYTES).save("a.png", exif=exif)
    with rasterio.open("a.tif", "w", "GTiff", 4, 3, 1, dtype="uint8") as file:
        file.gcps = [rasterio.control.GroundControlPoint(0, 0, 5e5, 4e6)], rasterio.CRS.from_epsg(32613)
    for name, message in (("a.png", "orientation"), ("a.tif", "control points")):
        with pytest.raises(ecosim.ScenarioError, match=message):
            terrain(elevation=name)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.bmp"])
@pytest.mark.parametrize("mode", ["RGB", "P"])
def test_flat_colours_take_classes(name, mode):
    pixels = np.array([[(0, 0, 255), (0, 160, 0)], [(0, 160, 0), (9, 9, 9)]], "u1")
    Image.fromarray(pixels).convert(mode, palette=Image.Palette.ADAPTIVE).save(name)
    classes = {"water": "#0000FF", "grass": ["#00a000"], "blocked": "#090909"}
    assert terrain(ground=name, classes=classes).ground.tolist() == [[GRASS, BLOCKED], [WATER, GRASS]]
    with pytest.raises(ecosim.ScenarioError, match="colours #00a000, #090909, which are in no class"):
        terrain(ground=name, classes={"#0000ff": "water"})


def test_a_pickle_is_not_loaded(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.save("a.npy", np.array([[Maker()]]))
    with pytest.raises(ecosim.ScenarioError, match="cannot read"):
        terrain(elevation="a.npy")
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def listener():
    """The address of a server of this test's own, and what it was asked for."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.requestline)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_no_file_reaches_the_network(tmp_path, listener):
    address, asked = listener
    remote = f"/vsicurl/{address}/a.tif"
    vrt = (
        '<VRTDataset rasterXSize="4" rasterYSize="3">'
        '<Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI></Metadata>'
        f'<VRTRasterBand dataType="Byte" band="1"><SimpleSource><SourceFilename>{remote}</SourceFilename>'
        "</SimpleSource></VRTRasterBand></VRTDataset>"
    )
    service = f"<GDAL_WMTS><GetCapabilitiesUrl>{address}/tiles</GetCapabilitiesUrl></GDAL_WMTS>"
    overview = (
        '<PAMDataset><Metadata domain="OVERVIEWS">'
        f'<MDI key="OVERVIEW_FILE">{address}/o</MDI></Metadata></PAMDataset>'
    )
    texts = {
        "vrt.tif": vrt,
        "web.tif": service,
        "web.vrt": vrt.replace(remote, "web.tif"),
        "mask.tif.msk": vrt,
        "ovr.tif.ovr": service,
        "pam.tif.aux.xml": overview,
    }
    for name in ("mask.tif", "ovr.tif", "pam.tif"):
        geotiff(name, BYTES)
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    sources = ["vrt.tif", "web.tif", "web.vrt", "mask.tif", "pam.tif", remote, f"{address}/a.tif", "ovr.tif"]
    program = (  # in a process of its own, since GDAL would hold up the listener's thread
        f"import ecosim\nfor source in {sources}:\n"
        "    try: print(ecosim.Simulation({'world.elevation': source}).terrain.height[0, 0])\n"
        "    except ecosim.ScenarioError: print('refused')"
    )
    direct = os.environ | {"no_proxy": "*"}
    said = subprocess.check_output([sys.executable, "-c", program], text=True, env=direct)
    assert (asked, said.split()) == ([], ["refused"] * 7 + ["10.0"])


def test_proj_is_offline_meanwhile_and_then_as_it_was():
    gdal = ctypes.CDLL(rasterio._base.__file__)
    gdal.OSRSetPROJEnableNetwork(1)
    try:
        with offline_rasterio("key"):
            assert not gdal.OSRGetPROJEnableNetwork()
        assert gdal.OSRGetPROJEnableNetwork()
    finally:
        gdal.OSRSetPROJEnableNetwork(0)


def test_an_endless_name_is_not_echoed_whole():
    with pytest.raises(ecosim.ScenarioError) as caught:
        terrain(elevation="a" * 100_000)
    assert len(str(caught.value)) < 1000
