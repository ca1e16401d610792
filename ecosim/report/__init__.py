"""HTML: a page about a run, a sweep or a calibration, and the summaries that notebooks show."""

from typing import TYPE_CHECKING

from ecosim._base.errors import ScenarioError
from ecosim._base.outputs import PathLike, atomic_output

if TYPE_CHECKING:
    from ecosim.calibration.results import Calibration
    from ecosim.runs.run import Run
    from ecosim.sweeps.results import Sweep

__all__ = ["write_report"]


def write_report(source: "Run | Sweep | Calibration", path: PathLike, *, overwrite: bool = False) -> None:
    """Write one HTML page about a run, a sweep or a calibration. It needs no other file and no network."""
    from ecosim.report.page import inputs_of, page_of

    with atomic_output(path, overwrite=overwrite, inputs=inputs_of(source)) as scratch:
        if scratch.suffix.lower() not in (".html", ".htm"):
            raise ScenarioError(f"{path}: a report's name must end in .html")
        scratch.write_text(page_of(source), encoding="utf-8")
