"""Grids in text, checked and tidied for GDAL, which reads a word as 0 and drops surplus numbers."""

import re
from collections.abc import Iterator
from pathlib import Path

from ecosim._base.machine import require_memory
from ecosim._base.text_files import UNICODE_OR_WINDOWS, text_of
from ecosim.terrain.raster import Request
from ecosim.terrain.side_files import TIFF_MARKS

_ESRI = ("ncols", "nrows", "xllcorner|xllcenter", "yllcorner|yllcenter", "cellsize|dx", "cellsize|dy")
_GRASS = ("cols:", "rows:", "north:", "south:", "east:", "west:")
_KEYWORDS = {*"|".join(_ESRI + _GRASS).split("|"), "nodata_value", "null:", "type:"}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


def is_ascii_grid(start: bytes) -> bool:
    """By the first bytes of a file, in any encoding."""
    found = re.search(rb"\bncols[^\w=]+\d|\bcols:\s*\d", start.replace(b"\0", b""), re.IGNORECASE)
    return bool(found) and not start.startswith((*TIFF_MARKS, b"\x89PNG"))


def tidied(request: Request, path: Path) -> str:
    """The grid in plain ASCII."""
    require_memory({request.key: 6.0 * path.stat().st_size})
    if (text := text_of(path.read_bytes(), UNICODE_OR_WINDOWS)) is None:
        raise ValueError("it is not UTF-8 text; save it as UTF-8")
    header: dict[str, str] = {}
    rows: list[str] = []
    found = 0
    for number, words in _lines(text):
        try:
            if not rows and words[0].lower() in _KEYWORDS:
                _add_to_header(header, words)
            else:
                gap = header.get("null:", "*" if "cols:" in header else None)
                rows.append(_numbers(["nan" if word == gap else word for word in words] if gap else words))
                found += len(words)
        except ValueError as error:
            raise ValueError(f"line {number}: {str(error)[:100]}") from None
    _check_header(header, found)
    if "," in text and all(_THOUSANDS.fullmatch(word) for word in text.split() if "," in word):
        request.warn(
            f"the comma in {_THOUSANDS.findall(text)[0]} is taken as a decimal mark;"
            " if it separates thousands, save the grid without it"
        )
    header.pop("type:", None)  # as "int", it would have GDAL read a gap as 0
    if not re.fullmatch(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?", header.get("null:", "0")):
        del header["null:"]  # its cells are NaN by now
    return "\n".join([*map(" ".join, header.items()), *rows, ""])


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.rstrip("\x1a").replace("−", "-").replace(":", ": ").splitlines(), 1):
        if words := line.split():
            yield number, words


def _numbers(words: list[str]) -> str:
    line = " ".join(words).replace(",", ".").lower()
    if line.isascii() and "_" not in line:  # Python reads more as a number than GDAL does
        try:
            list(map(float, line.split()))
            return line.replace("-nan", "nan")
        except ValueError:
            pass
    if len(words) == 1:
        raise ValueError(f"{words[0][:30]!r} is not a number; a grid holds numbers between spaces")
    return " ".join(_numbers([word]) for word in words)


def _add_to_header(header: dict[str, str], words: list[str]) -> None:
    name = words[0].lower()
    if name in header or len(words) != 2:
        raise ValueError(f"the header must give {name} once, with one value")
    header[name] = words[1] if name in ("type:", "null:") else _numbers(words[1:])


def _check_header(header: dict[str, str], found: int) -> None:
    needed = _GRASS if "cols:" in header else _ESRI
    for names in needed:
        if header.keys().isdisjoint(names.split("|")):
            raise ValueError(f"its header lacks {names.replace('|', ' or ')}")
    if ("xllcorner" in header) != ("yllcorner" in header):
        raise ValueError("its header mixes a corner with a centre")
    if any(float(header.get(name, 1)) <= 0 for name in ("cellsize", "dx", "dy")):
        raise ValueError("its cell size must be above 0")
    if found != (cells := float(header[needed[0]]) * float(header[needed[1]])):
        raise ValueError(f"it has {found} values, but its columns and rows make {cells:.0f}")
