"""`ecosim.open`."""

from typing import TYPE_CHECKING

from ecosim.outputs import PathLike

if TYPE_CHECKING:
    from ecosim.runs.run import Run


def open(path: PathLike) -> "Run":
    """Open a run file, also one that is still being written. Nothing is read until it is asked for."""
    from ecosim.runs.run import open_run

    return open_run(path)
