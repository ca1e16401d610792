import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasters import HEIGHTS, NORTH_UP, geotiff, terrain
from worlds import BLOCKED

import ecosim

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
EAST = "ncols 2\nnrows 3\nxllcorner 20\nyllcorner 0\ncellsize 10\n32 33\n22 23\n12 13\n"
SOURCE = """<ComplexSource resampling="nearest"><SourceFilename relativeToVRT="1">{}</SourceFilename>
<SourceBand>1</SourceBand><SrcRect xOff="0" yOff="0" xSize="2" ySize="3"/>
<DstRect xOff="{}" yOff="0" xSize="2" ySize="3"/><NODATA>-9999</NODATA></ComplexSource>"""
MOSAIC = f"""<VRTDataset rasterXSize="4" rasterYSize="3"><GeoTransform>0, 10, 0, 30, 0, -10</GeoTransform>
<VRTRasterBand dataType="Float32" band="1"><NoDataValue>-9999</NoDataValue>
{SOURCE.format("tiles/west.tif", 0)}{SOURCE.format("tiles/east.asc", 2)}</VRTRasterBand></VRTDataset>"""


@pytest.fixture
def vrt(tmp_path):
    (tmp_path / "tiles").mkdir()
    geotiff(tmp_path / "tiles/west.tif", NORTH_UP[:, :2].astype("f4"))
    (tmp_path / "tiles/east.asc").write_text(EAST)
    (tmp_path / "a.vrt").write_text(MOSAIC)
    return tmp_path / "a.vrt"


def test_tiles_are_put_together_and_read_anew_when_one_changes(vrt):
    land = terrain(elevation=vrt)
    assert (land.height.tolist(), land.cell_size) == (HEIGHTS, 10)
    (vrt.parent / "tiles/east.asc").write_text(EAST.replace("33", "-9999"))
    assert np.argwhere(terrain(elevation=vrt).ground == BLOCKED).tolist() == [[2, 3]]


def test_a_vrt_as_gdal_writes_it(tmp_path):
    rasterio.shutil.copy(geotiff(tmp_path / "a.tif", NORTH_UP.astype("i2")), tmp_path / "a.vrt", driver="VRT")
    land = terrain(elevation=tmp_path / "a.vrt")
    assert (land.height.tolist(), land.transform) == (HEIGHTS, (10, 0, 500_000, 0, 10, 4_000_000))
    assert "UTM zone 13N" in land.crs


def test_the_unit_of_the_tiles_holds_if_they_agree(vrt):
    with rasterio.open(vrt.parent / "tiles/west.tif", "r+") as file:
        file.units = ["cm"]
    with pytest.raises(ecosim.ScenarioError, match="different units"):
        terrain(elevation=vrt)
    vrt.write_text(MOSAIC.replace("east.asc", "west.tif"))
    assert terrain(elevation=vrt).height[0, 0] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("east.asc", "gone.asc", "gone.asc' is no local file"),
        ("tiles/east.asc", "a.vrt", "its source a.vrt: .*none of the formats"),
        ('band="1"', 'band="1" subClass="VRTDerivedRasterBand"', "'subClass'.*gdal_translate"),
        ("<ComplexSource ", '<ComplexSource SourceFilename="b.tif" ', "'SourceFilename'"),
        ("SourceFilename", "sourcefilename", "'sourcefilename'"),
        ("<GeoTransform>", "<SRS>a.prj</SRS><GeoTransform>", "SRS"),
    ],
)
def test_what_is_more_than_a_mosaic_of_local_rasters_is_refused(vrt, old, new, message):
    vrt.write_text(MOSAIC.replace(old, new))
    with pytest.raises(ecosim.ScenarioError, match=message):
        terrain(elevation=vrt)
