"""When each animal was born, came into a run and left it, in steps, so that no rounding splits a tie."""

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ecosim._base.errors import warn
from ecosim.analysis.choices import time_span
from ecosim.analysis.lineages import arrivals

if TYPE_CHECKING:
    from ecosim.runs.run import Run

Steps = NDArray[np.int64]
NEVER = 2**40  # the step in which the living die


def in_steps(seconds: ArrayLike, dt: float) -> Any:
    """The nearest step; NaN is never."""
    return np.nan_to_num(np.rint(np.asarray(seconds, float) / dt), nan=NEVER).astype(np.int64)


def steps_to_reach(ages: NDArray[np.float64], dt: float) -> Steps:
    """The fewest steps after which an animal has each age."""
    return np.ceil(ages / dt - 1e-6).astype(np.int64)


def count_within(begins: Steps, ends: Steps, points: ArrayLike) -> Steps:
    """For each point, the intervals with begin ≤ point < end."""
    begun, ended = (np.searchsorted(np.sort(marks), np.asarray(points), "right") for marks in (begins, ends))
    return np.asarray(begun - ended, np.int64)


def length_before(begins: Steps, ends: Steps, points: Steps) -> Steps:
    """For each point, the summed length of the intervals' parts that lie before it."""

    def since(marks: Steps) -> Any:
        marks = np.sort(marks[marks < NEVER])
        count = np.searchsorted(marks, points)
        return count * points - np.append(0, np.cumsum(marks))[count]

    return np.asarray(since(begins) - since(ends), np.int64)


class Lives(NamedTuple):
    """An animal is there from the end of the step `came` to the end of the step `died`."""

    born: Steps
    came: Steps
    died: Steps

    @classmethod
    def of(cls, run: "Run", animals: pd.DataFrame) -> Self:
        """From rows of the run's pedigree."""
        came = np.maximum(arrivals(animals), time_span(run)[0])
        return cls(*(in_steps(times, run.scenario.dt) for times in (animals["born"], came, animals["died"])))

    def ages_at(self, step: int) -> Steps:
        """Of those that are alive after a step."""
        return step - self.born[(self.came <= step) & (step < self.died)]

    def count_at(self, steps: ArrayLike) -> Steps:
        return count_within(self.came, self.died, steps)

    def steps_lived(self, periods: Steps) -> Steps:
        """By all together, in each row of a first and a last step."""
        return np.diff(length_before(self.came, self.died, periods))[:, 0]


def warn_of_edited_ages(run: "Run") -> None:
    """The pedigree has the birth that an animal had when it came."""
    by_rule = any(
        "age" in (rule.set or ()) for rule in run.scenario.processes.values() if rule.table == "animals"
    )
    edits = run.changes.query("kind == 'edit'")["detail"]
    if by_rule or any(edit["table"] == "animals" and "age" in edit["columns"] for edit in edits):
        message = "ages were changed during this run, which its pedigree does not show, so these are wrong"
        warn(message, RuntimeWarning)
