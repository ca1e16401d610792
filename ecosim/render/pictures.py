"""Writes one picture to a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import FileError
from ecosim._base.outputs import PathLike, atomic_output

Picture = NDArray[np.uint8]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, FileError):
            raise
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error


def save_picture(picture: Picture, path: PathLike, *, overwrite: bool = False) -> Path:
    """Write one picture from `Renderer.render` as a PNG, and return the path."""
    from PIL import Image

    target = Path(path).expanduser()
    with writing(target), atomic_output(target, overwrite=overwrite) as scratch:
        Image.fromarray(picture).save(scratch, format="PNG", compress_level=3)
    return target
