"""Smooth text and shapes as small pictures, and pasting them onto a large one."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from ecosim._base.errors import RenderError

Ink = tuple[int, ...]

INK, FAINT_INK, PAPER = (28, 34, 42), (88, 98, 110), (255, 255, 255, 232)
_SMOOTHING = 4


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """Matplotlib's own font, which matches the plots; found without importing it."""
    spec = find_spec("matplotlib")
    if spec is None or spec.origin is None:
        raise RenderError("text in pictures needs Matplotlib's font: pip install matplotlib")
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / name
    return ImageFont.truetype(str(path), size)  # Pillow 10.1 takes no Path


@lru_cache(maxsize=2048)
def text(words: str, size: float, ink: Ink = INK, *, bold: bool = False) -> Image.Image:
    """One line of text, `size` pixels to the em."""
    font, line = _font(max(6, round(size)), bold), " ".join(words.splitlines())
    image = Image.new("RGBA", (int(font.getlength(line)) + 2, sum(font.getmetrics())), (*ink, 0))
    ImageDraw.Draw(image).text((0, 0), line, font=font, fill=ink)
    return image


@lru_cache(maxsize=512)
def rounded_box(width: int, height: int, radius: float, fill: Ink, rim: float = 0) -> Image.Image:
    """A box with round corners, or a disc. It is shared: copy it before drawing on it."""
    large = Image.new("RGBA", (max(1, width) * _SMOOTHING, max(1, height) * _SMOOTHING), (*fill[:3], 0))
    ImageDraw.Draw(large).rounded_rectangle(
        (0, 0, large.width - 1, large.height - 1), radius * _SMOOTHING, fill, INK, round(rim * _SMOOTHING)
    )
    return large.reduce(_SMOOTHING)


def arrow(side: int, bearing: float) -> Image.Image:
    """An arrowhead in a square, turned clockwise from straight up by `bearing` degrees."""
    large = Image.new("RGBA", (side * _SMOOTHING, side * _SMOOTHING), (*INK, 0))
    outline = np.array([-0.48j, 0.24 + 0.4j, 0.2j, -0.24 + 0.4j]) * np.exp(1j * np.radians(bearing))
    ImageDraw.Draw(large).polygon([(z.real, z.imag) for z in (outline + 0.5 + 0.5j) * large.width], INK)
    return large.reduce(_SMOOTHING)


def place(card: Image.Image, piece: Image.Image, x: float, middle: float, *, align: float = 0) -> None:
    """Put a piece on a card, centred on the height `middle`; `align` is 0 for left, 1 for right."""
    card.alpha_composite(
        piece, (max(0, round(x - align * piece.width)), max(0, round(middle - piece.height / 2)))
    )


def paste(image: NDArray[np.uint8], card: Image.Image, left: float, top: float) -> None:
    """Blend a card into a picture, as far as it lies inside."""
    x, y = round(left), round(top)
    window = image[max(0, y) : max(0, y + card.height), max(0, x) : max(0, x + card.width)]
    if window.size:
        patch = Image.fromarray(window)
        if patch.mode == "RGBA":
            patch.alpha_composite(card, source=(max(0, -x), max(0, -y)))
        else:
            patch.paste(card, (min(0, x), min(0, y)), card)
        window[:] = np.asarray(patch)
