"""Runs the experiments, judges the claims, and writes the table and the figures."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ecosim import arguments
from ecosim.analysis import Estimate
from ecosim.analysis.choices import listed
from ecosim.analysis.exporting import make_folder
from ecosim.outputs import PathLike, atomic_output, check_output
from ecosim.plots.axes import save_figure
from ecosim.plots.bands import SPREAD
from ecosim.thesis.claims import CLAIMS, Claim
from ecosim.thesis.experiments import Outcome, modes_of, run_experiment
from ecosim.thesis.figures import FIGURES, Results

_PICTURES = (".png", ".pdf")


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
    """Repeat the thesis's experiments, and return a row for each claim and gene mode.

    The folder `out` gets `claims.csv`, `claims.md`, each figure as PNG and PDF, and a sweep a preset under
    `sweeps/`. A call that was interrupted goes on where it stopped; `overwrite` starts afresh.

    Args:
        figures: such as ["4.10", "4.21"]; by default all.
        replicates: the seeds for each preset and gene mode.
        workers: local processes, as for `ecosim.sweep`.
    """
    chosen = list(FIGURES) if figures is None else listed("figure", figures, FIGURES)
    replicates = arguments.whole("replicates", replicates, low=2)
    claims, folder = [claim for claim in CLAIMS if claim.figure in chosen], make_folder(out)
    csv, text = folder / "claims.csv", folder / "claims.md"
    for path in (csv, text, *(path for name in chosen for path in _picture_paths(folder, name))):
        check_output(path, overwrite=overwrite)
    presets = {p for claim in claims for p in claim.presets} | {
        p for name in chosen for p in FIGURES[name][0]
    }
    options = {"replicates": replicates, "seed": seed, "workers": workers, "progress": progress}
    sweeps = make_folder(folder / "sweeps")
    results = {name: run_experiment(name, sweeps, overwrite=overwrite, **options) for name in sorted(presets)}
    for name in dict.fromkeys(chosen):
        figure = FIGURES[name][1](results)
        figure.suptitle(f"Figure {name}, {replicates} seeds: {SPREAD}", fontsize="medium")
        for path in _picture_paths(folder, name):
            save_figure(figure, path, overwrite=overwrite)
    table = pd.DataFrame(_judged(claims, results))
    for path, content in ((csv, table.to_csv(index=False)), (text, markdown(table))):
        with atomic_output(path, overwrite=overwrite) as scratch:
            scratch.write_text(content, encoding="utf-8")
    return table
