"""Writes one picture to a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import FileError, ScenarioError, brief
from ecosim._base.outputs import PathLike, atomic_output

Picture = NDArray[np.uint8]

_PNG = {"format": "PNG", "compress_level": 3}
_TIFF = {"format": "TIFF", "compression": "tiff_lzw"}
_JPEG = {"format": "JPEG", "quality": 95, "subsampling": 0}  # colour at full size, for the dots
FORMATS: dict[str, dict[str, Any]] = {
    ".png": _PNG,
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
}
# Under these names, a PNG would be taken for something else.
_OTHER_FORMATS = (
    ".avif",
    ".bmp",
    ".eps",
    ".gif",
    ".heic",
    ".jp2",
    ".pdf",
    ".ppm",
    ".ps",
    ".svg",
    ".tga",
    ".webp",
)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, FileError):
            raise
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error


def file_options(path: PathLike, dpi: float | None, *, transparent: bool) -> dict[str, Any]:
    """Pillow's, or an error if the file could not hold the picture."""
    suffix = Path(path).suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise ScenarioError(f"cannot write {path}: a picture is saved as .png, .tif or .jpg, not {suffix}")
    options = FORMATS.get(suffix, _PNG)
    if transparent and options is _JPEG:
        raise ScenarioError(
            f"a JPEG cannot be transparent: save {path} as .png or .tif, or give it a background"
        )
    return (
        options if dpi is None else options | {"dpi": (arguments.number("dpi", dpi, low=1, high=60000),) * 2}
    )


def save_picture(
    picture: Picture, path: PathLike, *, dpi: float | None = None, overwrite: bool = False
) -> Path:
    """Write one picture from `Renderer.render` as PNG, TIFF or JPEG, by the suffix, and return the path.

    A name that tells no format, such as "wolves_0.5", gets PNG. `dpi` is noted in the file, and sets its size
    in print; the pixels stay as they are.
    """
    from PIL import Image

    try:
        image = Image.fromarray(picture)
    except (AttributeError, TypeError, IndexError):
        raise ScenarioError(
            f"a picture must be bytes indexed [row, column, channel], not {brief(picture)}"
        ) from None
    options, target = file_options(path, dpi, transparent="A" in image.getbands()), Path(path).expanduser()
    with writing(target), atomic_output(target, overwrite=overwrite) as scratch:
        image.save(scratch, **options)
    return target
