"""What Python has done to a simulation, until a run takes it."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.errors import LimitError
from ecosim.tables.codes import CAUSES, check_cause

_MOST_WAITING = 1000  # changes kept between runs, so that a loop of steps and edits stays flat in memory


@dataclass
class Journal:
    """Changes as lines of JSON, the series of `sim.log`, and the causes of death that users have named."""

    changes: list[str] = field(default_factory=list)
    series: list[tuple[float, str, float]] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    ground: list[tuple[float, NDArray[np.int64], int]] = field(default_factory=list)
    recording: bool = False
    by: str = "python"

    def note(self, time: float, kind: str, detail: dict[str, Any]) -> None:
        if not self.recording and len(self.changes) >= _MOST_WAITING:
            last = json.loads(self.changes.pop())
            kind, detail = (
                "unlisted",
                {"count": last["detail"]["count"] + 1 if last["kind"] == "unlisted" else 2},
            )
        self.changes.append(json.dumps({"time": time, "kind": kind, "by": self.by, "detail": detail}))

    def cause_code(self, cause: str) -> int:
        """The code that a cause of death has, or will have once it is added to `causes`."""
        known = [*CAUSES, *self.causes]
        check_cause(cause)
        if cause not in known and len(known) == lib.ES_MAX_CAUSES:
            raise LimitError(f"there can be {lib.ES_MAX_CAUSES} causes of death at most")
        return known.index(cause) if cause in known else len(known)

    def add_cause(self, cause: str) -> int:
        """The code of a cause of death, which is added unless it is known."""
        if (code := self.cause_code(cause)) == len(CAUSES) + len(self.causes):
            self.causes.append(cause)
        return code

    def saved(self) -> dict[str, Any]:
        """The fields for a checkpoint. What a run is about to take stays with that run."""
        waiting = {} if self.recording else {"changes": list(self.changes), "series": list(self.series)}
        return waiting | {"causes": list(self.causes)}
