"""Puts a report's cards, tables and plots on one page."""

import base64
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg

from ecosim._base.errors import ScenarioError
from ecosim._base.version import __version__
from ecosim.analysis.exports import files_of
from ecosim.calibration.results import Calibration
from ecosim.plots.axes import new_axes
from ecosim.report import cards
from ecosim.report.calibrations import calibration_card, calibration_sections
from ecosim.report.sections import run_sections, sweep_sections
from ecosim.runs.run import Run
from ecosim.sweeps.results import Sweep
from ecosim.sweeps.snapshot import Snapshot


def _picture(draw: Callable[..., Any]) -> str:
    """As PNG, whose size does not grow with the run."""
    figure, png = draw(ax=new_axes()).figure, io.BytesIO()
    figure.set_dpi(130)
    FigureCanvasAgg(figure).print_png(png)  # type: ignore[no-untyped-call]  # `savefig` would draw it twice
    return base64.b64encode(png.getvalue()).decode()


def inputs_of(source: object) -> list[Path]:
    if not isinstance(source, Run | Sweep | Calibration):
        raise ScenarioError(f"can report on a run, a sweep or a calibration, not a {type(source).__name__}")
    return files_of(source)


def page_of(source: Run | Sweep | Calibration) -> str:
    if isinstance(source, Run):
        kind, card, sections = "Run", cards.run_card(source), list(run_sections(source))
    elif isinstance(source, Calibration):
        kind, card = "Calibration", calibration_card(source, diagnoses=False)
        sections = list(calibration_sections(source))
    else:
        source = Snapshot(source)
        kind, card, sections = "Sweep", cards.sweep_card(source), list(sweep_sections(source))
    return cards.fill(
        "page.html",
        title=f"{kind} {source.path.name}" if source.path else f"{kind} with seed {source.seed}",
        cards=[card, cards.scenario_card(source.scenario)],
        sections=sections,
        picture=_picture,
        toml=source.scenario.to_toml(),
        version=__version__,
    )
