"""The plots of a calibration."""

import math
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, MaxNLocator

from ecosim._base.errors import ScenarioError
from ecosim.analysis.choices import known_name, known_names
from ecosim.calibration.folder import CHECK
from ecosim.calibration.outcomes import MEASURED
from ecosim.calibration.priors import Prior
from ecosim.calibration.results import DIED_OUT, NO_VALUE
from ecosim.plots import axes

if TYPE_CHECKING:
    from ecosim.calibration.results import Calibration

Names = str | Iterable[str] | None
MOST_PANELS = 24
_FITTED, _FAINT, _OBSERVED = "#332288", "#bbbbbb", "#cc3311"
_OUTCOMES = {"kept": _FITTED, "not kept": _FAINT, DIED_OUT: "#ddcc77", NO_VALUE: "#44aa99"}
_OUTCOMES |= {"limit": "#aa4499", "failed": "#cc3311"}
_TIME = re.compile(r"\.(\d{4}-\d\d-\d\d[^.]*|-?\d+(?:\.\d+)?(?:e[-+]\d+)?)(?=\.|$)")
_SHORTEST_SERIES = 4


def _panels(ax: Axes | None, count: int) -> list[Axes]:
    """In the place of `ax`. A figure that holds nothing else grows to fit them."""
    if count > MOST_PANELS:
        raise ScenarioError(f"{count} panels are too many for one plot; name some of them")
    ax = axes.axes_or_new(ax)
    if count == 1:
        return [ax]
    if (place := ax.get_subplotspec()) is None:
        raise ScenarioError("this plot has several panels; give it a subplot, or name one of them")
    figure, columns = ax.figure, count if count < 4 else 2 if count == 4 else 3
    rows = math.ceil(count / columns)
    if isinstance(figure, Figure) and len(figure.axes) == 1:
        figure.set_size_inches(3.3 * columns + 1.2, 2.5 * rows + 0.3)
    grid = place.subgridspec(rows, columns)
    ax.remove()
    return [figure.add_subplot(grid[number]) for number in range(count)]


def _legend(panels: list[Axes], artists: dict[str, Any]) -> None:
    """Beside the top row."""
    spec = panels[0].get_subplotspec()
    last = 0 if len(panels) == 1 or spec is None else spec.get_gridspec().ncols - 1
    axes.legend(panels[last], list(artists.values()), list(artists))


def _is_logarithmic(prior: Prior) -> bool:
    low, middle, high = prior.values([-2, 0, 2])
    return (
        not prior.is_whole
        and low > 0
        and high - middle > 2 * (middle - low)
        and high / middle < 3 * middle / low
    )


def _key_label(key: str, prior: Prior) -> str:
    return axes.with_unit(key, prior.unit) if prior.unit else axes.parameter_label(key)


def _set_scale(axis: Any, prior: Prior) -> None:
    if _is_logarithmic(prior):
        axis.axes.set(**{f"{axis.axis_name}scale": "log"})
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(_PlainLog(minor_thresholds=(1.5, 0.4)))
    else:
        axis.set_major_locator(MaxNLocator(5, integer=prior.is_whole))


class _PlainLog(LogFormatter):
    """0.3, and not 3e-01."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:g}" if super().__call__(x, pos) else ""


def _bins(prior: Prior, values: Any, width: float) -> Any:
    """Across the prior and the values, each about `width` of the values' SD."""
    low, high = prior.values([-6 if prior.has_edge(-1) else -2.8, 6 if prior.has_edge(1) else 2.8])
    low, high = min(low, values.min()), max(high, values.max())
    scale: Any = np.log if _is_logarithmic(prior) else np.asarray
    count = int(np.clip((scale(high) - scale(low)) / (width * scale(values).std() + 1e-300), 12, 200))
    if prior.is_whole:
        step = math.ceil((high - low + 1) / max(count, 50))
        return np.arange(low, high + step + 1, step) - 0.5
    return (np.geomspace if _is_logarithmic(prior) else np.linspace)(low, high, count + 1)


def panels_of(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """The statistics of each panel, with their times. A series, such as counts at dates, shares one."""
    names, series = list(names), dict[str, dict[str, str]]()
    for name in names:
        if time := _TIME.search(name):
            series.setdefault(name[: time.start()] + name[time.end() :], {})[name] = time[1]
    series = {stem: own for stem, own in series.items() if len(own) >= _SHORTEST_SERIES and stem not in names}
    taken = {name for own in series.values() for name in own}
    return {name: {name: ""} for name in names if name not in taken} | series


def _histogram(ax: Axes, values: "pd.Series[float]", observed: float) -> dict[str, Any]:
    known = values[np.isfinite(values)].to_numpy()
    bins: Any = int(np.clip(math.sqrt(len(known)) * 1.5, 5, 25))
    if len(known) and (known % 1 == 0).all():
        step = math.ceil((np.ptp(known) + 1) / bins)
        bins = np.arange(known.min(), known.max() + step + 1, step) - 0.5
    bars = ax.stairs(*np.histogram(known, bins), fill=True, color=_FITTED, alpha=0.6)
    axes.count_axis(ax)
    ax.xaxis.set_major_locator(MaxNLocator(5))
    axes.label(ax, str(values.name), "Runs")
    return {"fresh runs": bars, "observed": ax.axvline(observed, color=_OBSERVED, linewidth=2)}


def _series(ax: Axes, stem: str, table: pd.DataFrame, labels: Iterable[str]) -> dict[str, Any]:
    times = pd.Series(list(labels), table.index)
    dated = bool(times.str.match(r"\d{4}-\d\d-").all())
    table = table.assign(
        at=pd.to_datetime(times, format="ISO8601") if dated else times.astype(float)
    ).sort_values("at")
    band = ax.fill_between(table["at"], table["low"], table["high"], color=_FITTED, alpha=0.25, linewidth=0)
    (line,) = ax.plot(table["at"], table["median"], color=_FITTED)
    (dots,) = ax.plot(table["at"], table["observed"], "o", color=_OBSERVED, markersize=3)
    axes.label(ax, "Date" if dated else "Time (s), or index", stem)
    ax.tick_params(axis="x", labelrotation=30 * dated)
    return {"median of runs": line, "90 % of runs": band, "observed": dots}


def _outcomes(runs: pd.DataFrame, statistics: int) -> "pd.Series[str]":
    """One word for each run, the worst that applies."""
    lacking = ~np.isfinite(runs.iloc[:, -statistics:]).all(axis=1)
    cases = [runs["kept"], ~runs["status"].isin(MEASURED), runs["died_out"] != "", lacking]
    return pd.Series(np.select(cases, ["kept", runs["status"], DIED_OUT, NO_VALUE], "not kept"), runs.index)


class CalibrationPlots:
    """`fit.plot`. Each plot takes `ax=` and returns the Axes; of several panels, the first."""

    def __init__(self, fit: "Calibration") -> None:
        self._fit, self._priors = fit, fit.folder.priors

    def _keys(self, keys: Names) -> list[str]:
        return list(self._priors) if keys is None else known_names("key", keys, list(self._priors))

    def posterior(self, keys: Names = None, *, ax: Axes | None = None) -> Axes:
        """Each key's posterior over its prior, with its 90 % interval, and any diagnosis above it."""
        keys, posterior, summary = self._keys(keys), self._fit.posterior, self._fit.summary()
        panels = _panels(ax, len(keys))
        for key, panel in zip(keys, panels, strict=True):
            prior = self._priors[key]
            bins = _bins(prior, posterior[key].to_numpy(), 0.6)
            shares, _ = np.histogram(posterior[key], bins, weights=posterior["weight"])
            bars = panel.stairs(shares, bins, fill=True, color=_FITTED, alpha=0.6)
            line = panel.stairs(np.diff(prior.distribution.cdf(bins)), bins, color="0.3")
            (span,) = panel.plot(
                summary[["low", "high"]].loc[key], [0, 0], color="black", linewidth=4, clip_on=False, zorder=3
            )
            panel.set_ylim(bottom=0)
            _set_scale(panel.xaxis, prior)
            axes.label(panel, _key_label(key, prior), "Probability")
            axes.title(panel, summary["diagnosis"][key])
        _legend(panels, {"posterior": bars, "90 % interval": span, "prior": line})
        return panels[0]

    def pair(self, x: str, y: str, *, ax: Axes | None = None) -> Axes:
        """The joint posterior of two keys. A dot's area is its weight, and a ridge shows a trade-off."""
        posterior, runs = self._fit.posterior, self._fit.runs
        for key in (x, y):
            known_name("key", key, list(self._priors))
        ax = axes.axes_or_new(ax)
        tried = ax.scatter(runs[x], runs[y], s=3, color=_FAINT, linewidths=0)
        sizes = 14 * posterior["weight"] * len(posterior)
        draws = ax.scatter(posterior[x], posterior[y], s=sizes, color=_FITTED, alpha=0.6, linewidths=0)
        _set_scale(ax.xaxis, self._priors[x])
        _set_scale(ax.yaxis, self._priors[y])
        axes.label(ax, _key_label(x, self._priors[x]), _key_label(y, self._priors[y]), grid=False)
        axes.legend(ax, [draws, tried], ["posterior", "all runs"])
        return ax

    def predictive(self, statistics: Names = None, *, ax: Axes | None = None) -> Axes:
        """Each observed value against the checks, which are fresh runs from the posterior."""
        table, groups, runs = self._fit.predictive(), panels_of(self._fit.folder.observed), self._fit.runs
        checks = runs[runs["batch"] == CHECK].iloc[:, -len(table) :].set_axis(table.index, axis=1)
        chosen = list(groups) if statistics is None else known_names("statistic", statistics, list(groups))
        panels, artists = _panels(ax, len(chosen)), dict[str, Any]()
        for name, panel in zip(chosen, panels, strict=True):
            own = table.loc[list(groups[name])]
            if len(own) == 1:
                artists |= _histogram(panel, checks[name], own["observed"].item())
            else:
                artists |= _series(panel, name, own, groups[name].values())
            if lacking := len(checks) - own["runs"].min():
                axes.title(panel, f"{lacking} of {len(checks)} runs gave no value")
        _legend(panels, artists)
        return panels[0]

    def outcomes(self, keys: Names = None, *, ax: Axes | None = None) -> Axes:
        """What became of the runs of all rounds, by each key: where they died out, failed or were kept."""
        keys, runs = self._keys(keys), self._fit.runs.iloc[: len(self._fit.evidence.scores)]
        outcomes = _outcomes(runs, len(self._fit.folder.observed))
        panels, artists = _panels(ax, len(keys)), {}
        for key, panel in zip(keys, panels, strict=True):
            bins = _bins(self._priors[key], runs[key].to_numpy(), 0.3)
            below = np.zeros(len(bins) - 1)
            for name in (name for name in _OUTCOMES if (outcomes == name).any()):
                top = below + np.histogram(runs[key][outcomes == name], bins)[0]
                label = f"{name} ({(outcomes == name).sum():,})"
                artists[label] = panel.stairs(top, bins, baseline=below, fill=True, color=_OUTCOMES[name])
                below = top
            axes.count_axis(panel)
            _set_scale(panel.xaxis, self._priors[key])
            axes.label(panel, _key_label(key, self._priors[key]), "Runs")
        _legend(panels, dict(reversed(artists.items())))
        return panels[0]
