"""The axes of a plot of populations. In a wildlife run, scarce species get one of their own."""

from collections.abc import Mapping, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ecosim.plots import axes
from ecosim.scenarios import Scenario, clock

_SCARCE = 0.1  # of the highest peak


def scarce(scenario: Scenario, peaks: Mapping[str, float]) -> list[str]:
    """The species of a wildlife run that would lie flat on the scale of the commonest."""
    highest = max(peaks.values(), default=0) if clock.is_dated(scenario) else 0
    return [name for name, peak in peaks.items() if 0 < peak < _SCARCE * highest]


class PopulationAxes:
    """Draw each species on `of(name)`, then call `finish`."""

    def __init__(self, ax: Axes | None, scenario: Scenario, peaks: Mapping[str, float], *, log: bool) -> None:
        self._scenario, self._log = scenario, log
        self._scarce = [] if log else scarce(scenario, peaks)
        self._common = [name for name in peaks if name not in self._scarce]
        self._left = axes.axes_or_new(ax)
        self._right = self._left.twinx() if self._scarce else self._left

    def of(self, species: str) -> Axes:
        return self._right if species in self._scarce else self._left

    def finish(self, keys: Sequence[Artist], names: Sequence[str]) -> Axes:
        """Add the labels and the legend."""
        left, right = self._left, self._right
        for ax in {left, right}:
            ax.margins(x=0)
            axes.count_axis(ax, log=self._log)
        if not self._scarce:
            axes.time_axis(left, self._scenario, axes.POPULATION)
            axes.legend(left, keys, names)
            return left
        axes.time_axis(left, self._scenario, f"{', '.join(self._common)} (animals)")
        right.set_ylabel(f"{', '.join(self._scarce)} (animals)", parse_math=False)
        right.spines["top"].set_visible(False)
        shown = [f"{name}\n(right axis)" if name in self._scarce else name for name in names]
        axes.legend(left, keys, shown, gap=0.55)
        return left
