"""Runs the experiments, judges the claims, and writes the table and the figures."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ecosim._base import arguments
from ecosim._base.errors import warn
from ecosim._base.outputs import PathLike, atomic_output, check_output, make_folder
from ecosim.analysis import Estimate
from ecosim.analysis.choices import known_names
from ecosim.plots.bands import SPREAD
from ecosim.plots.saving import save_figure
from ecosim.thesis.claims import CLAIMS, Claim
from ecosim.thesis.experiments import Outcome, held_experiment, is_finished, modes_of, run_experiment
from ecosim.thesis.figures import FIGURES, Results

_PICTURES = (".png", ".pdf")
_TABLES = ("claims.csv", "claims.md")


def _judged(claims: Iterable[Claim], results: Results) -> Iterator[dict[str, Any]]:
    data = {preset: sweep.to_xarray() for preset, sweep in results.items()}
    for claim in claims:
        for mode in modes_of(claim.presets[0]):
            estimate = claim.estimate(*(Outcome(data[name].sel(founders=mode)) for name in claim.presets))
            yield {
                "figure": claim.figure,
                "claim": claim.text,
                "genes": mode,
                "measure": claim.measure,
                "criterion": claim.criterion,
                "estimate": estimate.value,
                "low": estimate.low,
                "high": estimate.high,
                "seeds": estimate.replicates,
                "verdict": claim.verdict(estimate),
            }


def markdown(table: pd.DataFrame) -> str:
    """The table that `replicate` returns, for people."""
    rows = [
        ["Figure", "Claim", "Genes", "Measure", "Needs", "Estimate [95 %]", "Seeds", "Verdict"],
        ["---"] * 8,
    ]
    for row in table.to_dict("records"):
        estimate = Estimate(row["estimate"], row["low"], row["high"], row["seeds"])
        words = [row[name] for name in ("figure", "claim", "genes", "measure", "criterion")]
        rows.append([*words, str(estimate), str(row["seeds"]), row["verdict"]])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)


def _picture_paths(folder: Path, figure: str) -> list[Path]:
    return [folder / f"figure-{figure.replace('.', '-')}{suffix}" for suffix in _PICTURES]


def _presets(figures: Iterable[str]) -> list[str]:
    """Those that the figures show, and those that their claims compare them with."""
    chosen = set(figures)
    shown = {preset for name in chosen for preset in FIGURES[name][0]}
    return sorted(shown.union(*(claim.presets for claim in CLAIMS if claim.figure in chosen)))


def _results(needed: list[str], sweeps: Path, *, overwrite: bool, **options: Any) -> Results:
    """The sweeps that are needed, and any others that earlier calls finished with the same options."""
    held = {name: held_experiment(name, sweeps, overwrite=overwrite, **options) for name in _presets(FIGURES)}
    results = {name: found for name, found in held.items() if found is not None and is_finished(found)}
    for name in needed:
        if name not in results:
            results[name] = run_experiment(
                name, sweeps, overwrite=overwrite and held[name] is None, **options
            )
    if others := [name for name in held if name not in results and (sweeps / name).exists()]:
        message = (
            f"the table leaves out {', '.join(others)} in {sweeps}: unfinished, or run with other settings"
        )
        warn(message, RuntimeWarning)
    return results


def _write_table(table: pd.DataFrame, folder: Path) -> None:
    for name, content in zip(_TABLES, (table.to_csv(index=False), markdown(table)), strict=True):
        with atomic_output(folder / name, overwrite=True) as scratch:
            scratch.write_text(content, encoding="utf-8")


def replicate(
    out: PathLike,
    *,
    figures: str | Sequence[str] | None = None,
    replicates: int = 30,
    seed: int = 1,
    workers: int | None = None,
    overwrite: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Repeat the experiments of the thesis, and return a table with a verdict on each of its claims.

    The table has a row for each claim and each way to give founders their genes. It has every claim whose
    sweeps are in the folder, also from earlier calls. A call that was interrupted goes on where it stopped.

    Args:
        out: The folder for `claims.csv`, `claims.md`, each figure as PNG and PDF, and the sweeps.
        figures: The numbers of the figures to repeat, such as `["4.10", "4.21"]`. By default, all.
        replicates: The number of seeds for each experiment.
        seed: The seed from which those of the runs follow.
        workers: The number of local processes, as for `ecosim.sweep`.
        overwrite: Whether to draw figures again, and to redo those of their sweeps that had other settings.
        progress: Whether to show a progress bar, as for `ecosim.sweep`.
    """
    chosen = list(FIGURES) if figures is None else known_names("figure", figures, FIGURES)
    replicates = arguments.whole("replicates", replicates, low=2)
    folder = make_folder(out)
    for name in _TABLES:  # beside sweeps, the table is an earlier call's, and is rebuilt from them
        check_output(folder / name, overwrite=overwrite or any(folder.glob("sweeps/4-*")))
    for path in (path for name in chosen for path in _picture_paths(folder, name)):
        check_output(path, overwrite=overwrite)
    options = {"replicates": replicates, "seed": seed, "workers": workers, "progress": progress}
    results = _results(_presets(chosen), make_folder(folder / "sweeps"), overwrite=overwrite, **options)
    for name in dict.fromkeys(chosen):
        figure = FIGURES[name][1](results)
        figure.suptitle(f"Figure {name}, {replicates} seeds: {SPREAD}", fontsize="medium", wrap=True)
        for path in _picture_paths(folder, name):
            save_figure(figure, path, overwrite=overwrite)
    claims = [claim for claim in CLAIMS if results.keys() >= set(claim.presets)]
    table = pd.DataFrame(_judged(claims, results))
    _write_table(table, folder)
    return table
