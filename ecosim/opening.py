"""`ecosim.open`."""

from pathlib import Path
from typing import Any

from ecosim._base.outputs import PathLike


def open(path: PathLike) -> Any:
    """Open a run file as a `Run`, or a sweep's folder as a `Sweep`, also while it is being written.

    Nothing is read until it is asked for.
    """
    if Path(path).expanduser().is_dir():
        from ecosim.sweeps.results import Sweep

        return Sweep(path)
    from ecosim.runs.run import open_run

    return open_run(path)
