"""What a report and a notebook show of a calibration."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ecosim._base.errors import listed
from ecosim.calibration.results import Calibration
from ecosim.calibration.summary import facts
from ecosim.plots.calibration_plots import MOST_PANELS, panels_of
from ecosim.report.cards import fill
from ecosim.report.sections import Section

_MOST_ROWS, _MOST_PAIRS = 200, 6
_Plots = dict[str, Callable[..., Any]]


def calibration_card(fit: Calibration, *, diagnoses: bool = True) -> str:
    shown = ({"folder": str(fit.path)} if fit.path else {}) | facts(fit)
    for number, diagnosis in enumerate(fit.diagnoses if diagnoses and fit.finished else (), 1):
        shown[f"warning {number}"] = diagnosis.text
    return fill("card.html", heading="Calibration", facts=shown, columns=[], rows=[])


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    rounded = table.head(_MOST_ROWS).map(lambda cell: f"{cell:,.4g}" if isinstance(cell, float) else cell)
    return rounded.reset_index()


def _note(text: str, count: int, most: int, things: str) -> str:
    return text + f" Of the {count:,} {things}, only the first {most} are shown." * (count > most)


def _posterior(fit: Calibration) -> Section:
    priors, scores = fit.folder.priors, fit.evidence.posterior.covariance()
    keys, table = list(priors), fit.summary()
    table.insert(0, "prior", [prior.described() for prior in priors.values()])
    plots: _Plots = {f"{key}.": partial(fit.plot.posterior, key) for key in keys[:MOST_PANELS]}
    spread = np.sqrt(np.diag(scores)) + 1e-12
    closeness = np.abs(scores / np.outer(spread, spread))
    for x, y in sorted(combinations(range(len(keys)), 2), key=lambda pair: -closeness[pair])[:_MOST_PAIRS]:
        plots[f"{keys[y]} against {keys[x]}."] = partial(fit.plot.pair, keys[x], keys[y])
    note = "Low and high bound the central 90 %. The last plots show the most correlated pairs of keys."
    return Section("Posterior", plots, _note(note, len(keys), MOST_PANELS, "plots of keys"), _readable(table))


def _checks(fit: Calibration) -> Section:
    table, panels = fit.predictive(), list(panels_of(fit.folder.observed))
    inside = table["observed"].between(table["low"], table["high"])
    note = (
        f"{fit.folder.settings.checks:,} fresh runs were done from the posterior. {inside.sum():,} of the"
        f" {len(table):,} observed values lie within the central 90 % of them."
    )
    note = _note(_note(note, len(table), _MOST_ROWS, "rows"), len(panels), MOST_PANELS, "plots")
    plots: _Plots = {f"{name}.": partial(fit.plot.predictive, name) for name in panels[:MOST_PANELS]}
    return Section("Against the data", plots, note, _readable(table))


def _coverage(table: pd.DataFrame) -> Section:
    note = (
        "Kept runs in turn played the data. Their 90 % intervals should cover the true value in about 0.9 of"
        " the sets, and chance alone would keep that share between low and high."
    )
    if seldom := table.index[table["covered"] < table["low"]].tolist():
        note += f" It is lower for {listed(seldom)}, so the posterior may be too narrow; do more runs."
    return Section("Coverage", note=note, table=_readable(table))


def _runs(fit: Calibration) -> Section:
    runs = fit.runs
    counted = pd.get_dummies(runs["status"]).assign(
        **{"died out": runs["died_out"] != "", "kept": runs["kept"]}
    )
    table = counted.groupby(runs["batch"], sort=False).sum().reset_index()
    keys = list(fit.folder.priors)[:MOST_PANELS] if fit.finished else []
    plots: _Plots = {f"The runs of all rounds, by {key}.": partial(fit.plot.outcomes, key) for key in keys}
    return Section(
        "Runs", plots, "A run in which a species died out can still be kept, if it has every value.", table
    )


def calibration_sections(fit: Calibration) -> Iterator[Section]:
    if not fit.finished:
        yield Section("Posterior", note="The calibration is not finished; run it again to go on.")
        yield _runs(fit)
        return
    if diagnoses := fit.diagnoses:
        yield Section("Warnings", text="\n\n".join(map(str, diagnoses)))
    yield _posterior(fit)
    if fit.folder.settings.checks:
        yield _checks(fit)
    yield _coverage(fit.coverage())
    yield _runs(fit)
