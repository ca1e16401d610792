"""Checks that a run of a sweep, done again alone, is the same run."""

import warnings
from collections.abc import Collection, Iterable

from ecosim._base.errors import ScenarioError
from ecosim.sweeps.rows import Row

WHILE_RUNNING = ("hooks", "stop")


def require_functions(missing: Iterable[str], had: Collection[str]) -> None:
    for name in missing:
        if name in had:
            raise ScenarioError(f"this sweep had a {name} function, which is not stored; pass it as {name}=")


def warn_of_hooks(had: Collection[str]) -> None:
    if names := [f"{name}=" for name in WHILE_RUNNING if name in had]:
        message = (
            f"this sweep had {' and '.join(names)}, without which this simulation will do another run;"
            " repeat(point, replicate, ...) takes them"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=3)


def warn_if_different(digest: str, number: int, rows: Iterable[Row]) -> None:
    stored = {row["run"]: row.get("digest") for row in rows}.get(number)
    if stored not in (None, digest):
        message = (
            f"this run is not the sweep's: its digest is {digest}, not {stored}; have its functions changed?"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=3)
