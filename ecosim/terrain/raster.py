"""A raster as it comes from any format, and what is asked of a file."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, warn
from ecosim.terrain.draft import check_size
from ecosim.terrain.terrain import Transform

_BYTES_A_CELL = 32  # while it is read and resampled


@dataclass(frozen=True)
class Raster:
    """One band, with row 0 at the south edge and NaN for NODATA."""

    values: NDArray[np.floating[Any]]
    cell: tuple[float, float] = (1.0, 1.0)
    """Metres east and north."""
    transform: Transform | None = None
    crs: str = ""
    unit: str | None = ""
    """Of the values, as the file names it. None if it names none although its coordinates are not metres."""
    downward: bool = False
    """Whether the file says that the values are depths."""
    in_colour: bool = False
    """Whether the values are colours, as 0xRRGGBB."""
    palette: tuple[str, ...] = ()
    """The file's colour for each code from 0, as "#rrggbb"."""

    def color_of(self, code: float) -> str | None:
        """That which the file gives to one of its values, if any."""
        if self.in_colour:
            return f"#{int(code):06x}"
        return self.palette[int(code)] if 0 <= code < len(self.palette) else None


@dataclass(frozen=True)
class Request:
    """Which part of a file to read, and the scenario's keys that messages name."""

    key: str
    meaning: Literal["numbers", "codes", "colours"] = "numbers"
    """Codes are a palette's indices; a picture that has only colours gives those."""
    band: int | None = None
    variable: str | None = None
    band_key: str | None = None
    variable_key: str = "world.variable"

    def warn(self, message: str) -> None:
        warn(f"{self.key}: {message}")

    def check_size(self, rows: int, columns: int) -> None:
        check_size(self.key, rows, columns, advice="crop the file", bytes_a_cell=_BYTES_A_CELL)

    def band_among(self, count: int, what: str = "band(s)") -> int:
        """The band to read, from 0."""
        if not 1 <= (self.band or count) <= (count if self.band else 1):
            choice = f"choose one with {self.band_key}" if self.band_key else "it must have one"
            raise ScenarioError(f"{self.key}: the file has {count} {what}; {choice}")
        return (self.band or 1) - 1


def palette_of(table: Any) -> tuple[str, ...]:
    """From rows of red, green and blue. Greys alone are a format's default, and nobody's choice."""
    colors = np.array(table, np.uint8)[:, :3]
    return () if (colors == colors[:, :1]).all() else tuple(f"#{row.tobytes().hex()}" for row in colors)


def values_of_picture(request: Request, pixels: NDArray[Any]) -> tuple[NDArray[Any], bool]:
    """From one or three channels, on the last axis: the values, and whether they are colours."""
    if request.meaning != "colours" and (pixels == pixels[..., :1]).all():
        return pixels[..., 0], False
    if request.meaning == "numbers":
        raise ValueError("it is in colour, and only greys stand for numbers")
    if pixels.dtype != np.uint8:
        raise ValueError(f"it holds {pixels.dtype}, and only pictures of 8 bits a channel have named colours")
    return np.broadcast_to(pixels, (*pixels.shape[:2], 3)) @ np.array([65536, 256, 1], np.int32), True
