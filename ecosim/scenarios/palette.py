"""The colours of the species that a scenario gives none."""

import colorsys
from collections.abc import Iterable

# Okabe and Ito's colours, then Tol's muted ones: both sets suit colour-blind readers.
_OWN_COLORS = {"rabbit": "#e69f00", "deer": "#009e73", "wolf": "#0072b2", "bear": "#d55e00"}
_WILD_COLORS = {"moose": "#a6611a", "hare": "#ddaa33", "lynx": "#bb2255"}
_MORE_COLORS = (
    "#cc79a7",
    "#56b4e9",
    "#332288",
    "#999933",
    "#882255",
    "#44aa99",
    "#aa4499",
    "#117733",
    "#777777",
)


def _spare_color(index: int) -> str:
    """Past the listed ones, hues a golden angle apart, in three shades."""
    if index < len(_MORE_COLORS):
        return _MORE_COLORS[index]
    channels = colorsys.hls_to_rgb(index * 0.382 % 1, (0.3, 0.5, 0.7)[index % 3], 0.65)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def usual_colors(model: str, species: Iterable[str]) -> dict[str, str]:
    """A well-known species always has the same colour. The others take spare ones in their order."""
    own = _OWN_COLORS if model == "thesis" else _OWN_COLORS | _WILD_COLORS
    others = [name for name in species if name not in own]
    return own | {name: _spare_color(index) for index, name in enumerate(others)}
