"""The files that belong to a raster, such as its world file.

GDAL opens some neighbours of a raster in any format that it knows, web services too. So it is shown a folder
that holds only the raster and the side files that were checked here.
"""

import re
from pathlib import Path
from xml.etree import ElementTree

from ecosim._base.text_files import UNICODE_OR_WINDOWS, text_of

TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_MARKS = {".msk": TIFF_MARKS, ".aux": (b"EHFA_HEADER_TAG\0",)}
_PARTS = (".hdr", ".ige", ".sgrd", ".sdat", ".rdc", ".ref", ".smp", ".gri", ".grd", ".clr")
_DECLARATIONS = ("NoDataValue", "Scale", "Offset", "UnitType", "SRS", "GeoTransform")
_LONGEST_TEXT = 64_000_000


def _world_suffixes(path: Path) -> tuple[str, ...]:
    suffix = path.suffix.lower()
    return ".wld", f"{suffix}w", f"{suffix[:2]}{suffix[-1:]}w"


def side_files(path: Path) -> list[Path]:
    """Those of `map.asc` are also those of `map.asc.gz`."""
    plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    names = {plain.stem + suffix for suffix in (*_world_suffixes(plain), *_PARTS, ".prj", ".aux", ".tab")}
    names |= {plain.name + suffix for suffix in (".aux.xml", ".aux", ".msk", ".hdr")}
    wanted = {name.lower() for name in names}
    try:
        neighbours = sorted(path.parent.iterdir())
    except PermissionError:  # a folder that can be entered but not listed
        neighbours = [path.parent / name for name in sorted(names)]
    return [
        other
        for other in neighbours
        if (other.name.lower() in wanted or other.suffix == path.suffix == ".adf")
        and other not in (path, plain)
        and other.is_file()
    ]


def with_suffix(files: list[Path], *suffixes: str) -> Path | None:
    return next((file for file in files if file.suffix.lower() in suffixes), None)


def world_file(path: Path) -> Path | None:
    return with_suffix(side_files(path), *_world_suffixes(path))


def prj_file(path: Path) -> Path | None:
    return next((side for side in side_files(path) if _is_prj(side)), None)


def _is_prj(side: Path) -> bool:
    return side.suffix.lower() == ".prj" or side.name == "prj.adf"


def refuse_declarations(sides: list[Path]) -> None:
    """For a format that is read without side files. The statistics that a GIS leaves there do no harm."""
    side = with_suffix(sides, ".xml")
    for element in xml_of(side).iter() if side else ():
        if side and element.tag in _DECLARATIONS:
            raise ValueError(
                f"its side file {side.name} gives its {element.tag}, which is not read for this format;"
                " save the raster as a GeoTIFF, or remove the side file"
            )


def gather(sides: list[Path], raster: Path) -> None:
    """Put side files beside a raster in a scratch folder, and their text as GDAL can read it."""
    for side in sides:
        copy, suffix = raster.with_name(side.name), side.suffix.lower()
        if suffix in _world_suffixes(raster):
            copy.write_text(_world_file_text(side))
        elif suffix == ".xml":
            raster.with_name(f"{raster.name}.aux.xml").write_bytes(
                ElementTree.tostring(xml_of(side), "utf-8")
            )
        elif _is_prj(side) or suffix == ".hdr":
            copy.write_text(_text(side), "utf-8")
        else:
            with side.open("rb") as file:
                if not file.read(16).startswith(_MARKS.get(suffix, b"")):
                    raise ValueError(f"its side file {side.name} is not in the format that its name says")
            copy.symlink_to(side.absolute())


def _text(side: Path) -> str:
    if side.stat().st_size > _LONGEST_TEXT:
        raise ValueError(f"its side file {side.name} is over {_LONGEST_TEXT / 1e6:g} MB")
    if (text := text_of(side.read_bytes(), UNICODE_OR_WINDOWS)) is None:
        raise ValueError(f"its side file {side.name} is not text; save it as UTF-8")
    return "\n".join(text.strip().splitlines()) + "\n"


def _world_file_text(side: Path) -> str:
    words = _text(side).replace(",", ".").split()
    if len(words) != 6 or not all(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", w) for w in words):
        raise ValueError(f"its world file {side.name} must hold six numbers and nothing else")
    return "\n".join(words) + "\n"


def xml_of(file: Path) -> ElementTree.Element:
    """GDAL passes over a broken side file in silence."""
    try:
        return ElementTree.fromstring(_text(file))
    except ElementTree.ParseError as error:
        raise ValueError(f"{file.name} is damaged: {error}") from None
