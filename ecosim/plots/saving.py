"""Figures as files."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL.PngImagePlugin import PngImageFile

from ecosim._base import arguments, machine
from ecosim._base.errors import ScenarioError
from ecosim._base.outputs import PathLike, atomic_output, check_output
from ecosim.render import pictures

_VECTOR_FORMATS = (".pdf", ".svg")
FORMATS = (*pictures.FORMATS, *_VECTOR_FORMATS)
_BYTES_A_PIXEL = 16


def check_figure_path(path: PathLike, *, overwrite: bool, transparent: bool = False) -> None:
    check_output(path, overwrite=overwrite)
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise ScenarioError(f"{path}: a plot's name must end in one of {', '.join(FORMATS)}")
    if suffix not in _VECTOR_FORMATS:
        pictures.file_options(path, None, transparent=transparent)


def save_figure(
    figure: "Figure | Axes",
    path: PathLike,
    *,
    dpi: float = 300,
    transparent: bool = False,
    overwrite: bool = False,
) -> None:
    """Write a figure, or that of some axes, as PNG, TIFF, JPEG, PDF or SVG.

    A PDF embeds TrueType fonts. A TIFF is compressed without loss, and is plain RGB unless it is
    `transparent`. `dpi` also holds for the maps and pictures within a PDF or SVG.
    """
    whole = figure.figure.figure if isinstance(figure, Axes) else figure  # past a subfigure
    if not isinstance(whole, Figure):
        raise ScenarioError(f"figure must be a matplotlib Figure or Axes, not {type(figure).__name__}")
    check_figure_path(path, overwrite=overwrite, transparent=transparent)
    dpi = arguments.number("dpi", dpi, low=20, high=2400)
    machine.require_memory({"dpi": _BYTES_A_PIXEL * dpi**2 * whole.get_size_inches().prod()})
    options: dict[str, Any] = {"dpi": dpi, "transparent": transparent}
    if Path(path).suffix.lower() in _VECTOR_FORMATS:
        with atomic_output(path, overwrite=overwrite) as scratch, rc_context({"pdf.fonttype": 42}):
            whole.savefig(scratch, **options)
    else:  # Matplotlib's own TIFF would have an alpha channel, and no compression
        whole.savefig(plain := io.BytesIO(), format="png", pil_kwargs={"compress_level": 0}, **options)
        plain.seek(0)  # `Image.open` would take a page at 1200 dpi for a decompression bomb
        pixels = np.asarray(PngImageFile(plain).convert("RGBA" if transparent else "RGB"))
        pictures.save_picture(pixels, path, dpi=dpi, overwrite=overwrite)
