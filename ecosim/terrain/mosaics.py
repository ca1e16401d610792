"""Virtual rasters (VRT) that only put local files together.

GDAL would open a VRT's sources in any format and at any address. So it is given a VRT of known elements only,
whose sources are GeoTIFF copies of files that were opened as any other raster is.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ecosim._base.errors import brief
from ecosim.terrain.side_files import side_files, xml_of

_ELEMENTS = {
    *("VRTDataset", "SRS", "GeoTransform", "VRTRasterBand", "MaskBand", "ColorInterp", "ColorTable", "Entry"),
    *("NoDataValue", "UnitType", "Offset", "Scale", "SimpleSource", "ComplexSource", "SourceFilename"),
    *("SourceBand", "SourceProperties", "SrcRect", "DstRect", "NODATA", "UseMaskBand"),
    *("ScaleOffset", "ScaleRatio"),
}
_ATTRIBUTES = {
    *("rasterXSize", "rasterYSize", "dataAxisToSRSAxisMapping", "dataType", "band", "blockXSize"),
    *("blockYSize", "resampling", "relativeToVRT", "shared", "RasterXSize", "RasterYSize", "DataType"),
    *("BlockXSize", "BlockYSize", "xOff", "yOff", "xSize", "ySize", "c1", "c2", "c3", "c4"),
}
_REMARKS = {  # they change no value, and are left out
    *("Metadata", "Description", "Histograms", "OverviewList", "Overview", "CategoryNames"),
    "GDALRasterAttributeTable",
}
_WKT = ("PROJCS[", "GEOGCS[", "COMPD_CS[", "LOCAL_CS[", "PROJCRS[", "GEOGCRS[", "COMPOUNDCRS[", "BOUNDCRS[")
_WAY_ON = "save it as one file, as with `gdal_translate map.vrt map.tif`"


def is_vrt(path: Path) -> bool:
    with path.open("rb") as file:
        return b"<VRTDataset" in file.read(1024).partition(b"\0")[0]


def _mosaic(vrt: Path) -> Element:
    root = xml_of(vrt)
    for element in root.iter():
        unknown = sorted(({element.tag} - _ELEMENTS) | (element.attrib.keys() - _ATTRIBUTES))
        if element.tag == "SRS" and not (element.text or "").strip().startswith(_WKT):  # it could name a file
            unknown.append("SRS")
        if unknown:
            raise ValueError(f"it is more than a plain mosaic, by its {brief(unknown[0])}; {_WAY_ON}")
        element[:] = [child for child in element if child.tag not in _REMARKS]
    return root


def _source(name: Element, vrt: Path) -> Path:
    path = (vrt.resolve().parent if name.get("relativeToVRT") == "1" else Path()) / (name.text or "")
    if not path.is_file():
        raise ValueError(f"its source {brief(name.text)} is no local file")
    return path


def files_of_raster(path: Path) -> list[Path]:
    """All that have a say in it: the file, a mosaic's sources, and the side files of each."""
    files = [path]
    with suppress(OSError, ValueError):  # reading it will name the fault
        if path.is_file() and is_vrt(path):
            files += [_source(name, path) for name in _mosaic(path).iter("SourceFilename")]
    return [file for one in dict.fromkeys(files) for file in (one, *side_files(one))]


def localise(vrt: Path, copy: Callable[[Path], tuple[Path, str]]) -> None:
    """Replace a link to a VRT by one that is safe to open. `copy` gives a source's GeoTIFF and its unit."""
    root = _mosaic(vrt)
    for band in root.findall("VRTRasterBand"):
        units = {copy(_source(name, vrt))[1] for name in band.findall("*/SourceFilename")}
        if not band.findtext("UnitType") and any(units):  # gdalbuildvrt leaves it out
            if len(units) > 1:
                raise ValueError(f"its sources are in different units, {brief(sorted(units))}")
            ElementTree.SubElement(band, "UnitType").text = units.pop()
    for name in root.iter("SourceFilename"):
        name.text = str(copy(_source(name, vrt))[0])
        name.attrib = {"relativeToVRT": "0"}
        del name[:]
    vrt.unlink()
    vrt.write_bytes(ElementTree.tostring(root, "utf-8"))
