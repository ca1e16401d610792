import subprocess
import sys

import h5py
import numpy as np
import pytest
import rasterio.shutil
import xarray as xr
from rasters import HEIGHTS, NORTH_UP, geotiff, terrain
from worlds import BLOCKED, WATER

import ecosim

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
X, Y = 500_015.0 + 30 * np.arange(4), 4_000_075.0 - 30 * np.arange(3)
GRID = xr.DataArray(NORTH_UP.astype(float), {"y": Y, "x": X}, ("y", "x"), name="z")
DEGREES = GRID.rename(x="lon", y="lat").assign_coords(lon=[-0.125, 0, 0.125, 0.25], lat=[0.125, 0, -0.125])
UTM = {
    "grid_mapping_name": "transverse_mercator",
    "longitude_of_central_meridian": -105.0,
    "scale_factor_at_central_meridian": 0.9996,
    "false_easting": 5e5,
}


def classic(data, path, **options):
    data.to_netcdf(path, engine="scipy", **options)
    return path


def netcdf4(data, path):
    data = data.to_dataset() if isinstance(data, xr.DataArray) else data
    with h5py.File(path, "w") as file:
        for name, variable in data.variables.items():
            file.create_dataset(name, data=variable.values).attrs.update(variable.attrs)
        for name in set(data.dims) & set(data.variables):
            file[name].make_scale(name)
        for name, variable in data.data_vars.items():
            for axis, dimension in zip(file[name].dims, variable.dims, strict=True):
                if dimension in file:
                    axis.attach_scale(file[dimension])
    return path


def mapped(grid, **attributes):
    return grid.assign_attrs(grid_mapping="crs").to_dataset().assign(crs=((), 0, attributes))


def in_unit(unit, metres):
    return GRID.assign_coords(x=("x", X / metres, {"units": unit}), y=("y", Y / metres, {"units": unit}))


@pytest.mark.parametrize("write", [classic, netcdf4])
@pytest.mark.parametrize(
    ("data", "cell_size"),
    [
        (GRID, 30),
        (GRID.sortby("y"), 30),
        (GRID[:, ::-1].T, 30),
        (GRID.expand_dims("time", axis=1), 30),
        (in_unit("km", 1000), 30),
        ((GRID * 100).assign_attrs(units="cm"), 30),
        ((-GRID).assign_attrs(positive="down"), 30),
        ((GRID * 2 - 10).astype("i2").assign_attrs(scale_factor=0.5, add_offset=5.0), 30),
        ((GRID + 200).astype("u1").astype("i1").assign_attrs(_Unsigned="true", add_offset=-200.0), 30),
        (GRID.T.assign_coords(x=("x", X, {"axis": "X"}), y=("y", Y, {"axis": "Y"})).rename(x="a", y="b"), 30),
        (mapped(GRID, **UTM), 30),
        (mapped(in_unit("km", 1000), crs_wkt=rasterio.CRS.from_epsg(32613).to_wkt()), 30),
        (DEGREES, 13_822),
        (DEGREES.assign_coords(lon=DEGREES.lon % 360), 13_822),
        (GRID[::-1].drop_vars(["x", "y"]), 1),
    ],
)
def test_every_layout_gives_the_same_map(tmp_path, write, data, cell_size):
    land = terrain(elevation=write(data, tmp_path / "z.nc"))
    np.testing.assert_allclose(land.height, HEIGHTS, atol=0.03)
    assert land.cell_size == pytest.approx(cell_size)
    if cell_size == 30:
        assert land.transform == pytest.approx((30, 0, 500_000, 0, 30, 4_000_000))


@pytest.mark.parametrize("kind", ["NC", "NC4"])
def test_a_file_of_the_netcdf_library_is_read_like_its_geotiff(tmp_path, kind):
    tiff = geotiff(tmp_path / "z.tif", NORTH_UP.astype("i2"), nodata=33, corner=(0, 8.4e6), crs="EPSG:3857")
    rasterio.shutil.copy(tiff, tmp_path / "z.nc", driver="netCDF", FORMAT=kind)
    land, wanted = terrain(elevation=tmp_path / "z.nc"), terrain(elevation=tiff)
    assert (land.cell_size, land.ground.tolist()) == (wanted.cell_size, wanted.ground.tolist())
    np.testing.assert_array_equal(land.height, wanted.height)


@pytest.mark.parametrize(
    ("mark", "attributes"),
    [
        (-1, {"_FillValue": -1.0}),
        (1e20, {"missing_value": 1e20}),
        (500, {"valid_range": [0, 100]}),
        (-5, {"valid_min": 0}),
        (9.969209968386869e36, {}),
    ],
)
def test_every_mark_of_no_data_blocks_its_cell(tmp_path, mark, attributes):
    data = GRID.where(GRID != 33, mark).astype("f4").assign_attrs(attributes)
    assert np.argwhere(terrain(elevation=netcdf4(data, tmp_path / "z.nc")).ground == BLOCKED).tolist() == [
        [2, 3]
    ]


def test_latitudes_past_the_pole_are_metres(tmp_path):
    with pytest.warns(ecosim.ScenarioWarning, match="taken as metres"):
        assert terrain(elevation=classic(GRID.rename(x="lon", y="lat"), tmp_path / "z.nc")).cell_size == 30


def test_variable_and_band_choose(tmp_path):
    data = xr.Dataset({"z": xr.concat([GRID * 0, GRID], "time"), "cover": (GRID == 10) * WATER})
    path, tiff = (
        classic(data, tmp_path / "z.nc"),
        geotiff(tmp_path / "z.tif", NORTH_UP, cell=(30, -30), corner=(5e5, 4_000_090)),
    )
    for world in (
        {"elevation": path, "variable": "z", "band": 2, "ground_variable": "cover"},
        {"elevation": tiff, "variable": "cover"},
    ):
        land = terrain(ground=path, **world)
        assert (land.height.tolist(), np.argwhere(land.ground == WATER).tolist()) == (HEIGHTS, [[0, 0]])
    for world, message in [
        ({}, "variables (z, cover|cover, z); choose one with world.variable"),
        ({"variable": "cuver"}, "did you mean 'cover'"),
        ({"variable": "z"}, "2 bands, along time; choose one with world.band"),
        ({"variable": "cover", "ground": path}, "choose one with world.ground_variable"),
        ({"variable": "z", "elevation": tiff}, "applies to NetCDF"),
        ({"variable": "z", "elevation": NORTH_UP}, "applies to NetCDF"),
    ]:
        with pytest.raises(ecosim.ScenarioError, match=message):
            terrain(**{"elevation": path} | world)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (GRID.assign_coords(x=[0, 30, 60, 100]), "x is not evenly spaced"),
        (GRID.rename(x="a", y="b"), "which of its dimensions"),
        (GRID.drop_vars("x"), "lacks the values of x"),
        (in_unit("radians", 1), "neither a length nor degrees"),
        (GRID.drop_vars(["x", "y"]).assign_coords(lat=(("y", "x"), NORTH_UP)), "place of its own"),
        (mapped(DEGREES, grid_mapping_name="rotated_latitude_longitude"), "rotated pole"),
        (mapped(DEGREES, **UTM), "disagree"),
        (GRID.assign_attrs(grid_mapping="gone"), "'gone' is not in the file"),
    ],
)
def test_a_grid_in_doubt_is_refused(tmp_path, data, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        terrain(elevation=classic(data, tmp_path / "z.nc"))


@pytest.mark.parametrize("write", [classic, netcdf4])
def test_a_file_cut_short_is_refused(tmp_path, write):
    whole = write(GRID, tmp_path / "z.nc").read_bytes()
    for length in range(4, len(whole) - 4, len(whole) // 30):
        (tmp_path / "cut.nc").write_bytes(whole[:length])
        with pytest.raises(ecosim.ScenarioError, match="cannot read"):
            terrain(elevation=tmp_path / "cut.nc")


@pytest.mark.parametrize("way", ["link", "virtual", "external"])
def test_data_in_other_files_is_not_read(tmp_path, way):
    other = str(netcdf4(GRID, tmp_path / "other.nc"))
    with h5py.File(tmp_path / "z.nc", "w") as file:
        if way == "link":
            file["z"] = h5py.ExternalLink(other, "z")
        elif way == "virtual":
            layout = h5py.VirtualLayout((3, 4), float)
            layout[:] = h5py.VirtualSource(other, "z", (3, 4))
            file.create_virtual_dataset("z", layout)
        else:
            file.create_dataset("z", (3, 4), "u1", external=[(other, 0, 12)])
    with pytest.raises(ecosim.ScenarioError, match="other files"):
        terrain(elevation=tmp_path / "z.nc")


def test_a_plain_install_reads_it(tmp_path):
    path = str(netcdf4(xr.Dataset({"z": DEGREES, "c": DEGREES * 0}), tmp_path / "z.nc"))
    world = {"elevation": path, "ground": path, "variable": "z", "ground_variable": "c"}
    program = (
        "import sys; sys.modules['rasterio'] = None; import ecosim;"
        f"print(ecosim.Simulation({{'world': {world}}}).terrain.cell_size)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "13822.0\n"
