"""Fixes for a whole video what a single picture fits to itself: ranges of colours, and the size of dots."""

from typing import Any

import numpy as np

from ecosim.rays.bodies import Source
from ecosim.render import coloring, drapes
from ecosim.render.dots import dot_pixels
from ecosim.render.playback import is_run
from ecosim.render.scene import REFERENCE_HEIGHT
from ecosim.render.style import DOT_SIZES, Style
from ecosim.scenarios import clock

_MOST_SAMPLES = 48
_GOLDEN_RATIO = 0.618034  # steps of this share fall in with no season or cycle


def _samples(source: Any, first: Source, stop: float) -> list[Source]:
    """Frames from all over a video. Of a simulation only the present is known."""
    if not is_run(source):
        return [first]
    times = np.asarray(source.frame_times)
    indices = np.flatnonzero((times > first.time) & (times <= stop + 1e-9))
    if len(indices) > _MOST_SAMPLES:
        shares = np.append(np.arange(_MOST_SAMPLES) * _GOLDEN_RATIO % 1, 1)
        indices = indices[np.unique(np.rint(shares * (len(indices) - 1)).astype(int))]
    return [first, *(source.frame(index=int(index)) for index in indices)]


def _color_range(samples: list[Source], color_by: str) -> tuple[float, float] | None:
    table, name = coloring.colored_column(samples[0], color_by)
    if name not in getattr(samples[-1], table):  # one that is worked out for the picture, such as `pace`
        samples = samples[:1]
    values = [coloring.shown_values(one, getattr(one, table), name)[0] for one in samples]
    finite = [part[np.isfinite(part)] for part in values]
    ends = [end for part in finite if part.size for end in (part.min(), part.max())]
    return coloring.fitted_range(samples[0], name, np.array(ends))


def steady_style(style: Style, source: Any, first: Source, stop: float, height: int) -> Style:
    """For a video of a run or a simulation, which begins with the state `first`."""
    fits_colors = style.color_by is not None and style.color_range is None
    fits_drape = isinstance(style.drape, str) and style.drape_range is None
    fits_dots = isinstance(style.dot_size, dict | None) and clock.is_dated(
        first.scenario
    )  # litters come all at once
    if not (fits_colors or fits_drape or fits_dots):
        return style
    samples, changes = _samples(source, first, stop), dict[str, Any]()
    if fits_colors:
        changes["color_range"] = _color_range(samples, str(style.color_by))
    if fits_drape:
        extremes = np.concatenate([drapes.draped_map(one, style).extremes for one in samples])
        changes["drape_range"] = drapes.fitted_range(drapes.draped_map(first, style), extremes)
    if fits_dots:
        zoom, count = height / REFERENCE_HEIGHT, int(np.mean([len(one.animals) for one in samples]))
        sizes = dot_pixels(first, style, zoom, count)
        changes["dot_size"] = {name: float(np.clip(size / zoom, *DOT_SIZES)) for name, size in sizes.items()}
    return style.replace(**changes)
