"""A sweep that keeps the tables that it has read, for a report, whose plots ask for the same few."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from ecosim.sweeps.contents import Contents
from ecosim.sweeps.results import Sweep

Method = TypeVar("Method", bound=Callable[..., Any])


def _kept(method: Method) -> Method:
    """A method that keeps its answers in its object. `functools.cache` would keep the object alive."""

    def answer(self: object, *arguments: Any, **keywords: Any) -> Any:
        answers = vars(self).setdefault("_answers", {})
        question = method, arguments, tuple(keywords.items())
        if question not in answers:
            answers[question] = method(self, *arguments, **keywords)
        return answers[question]

    return cast(Method, answer)


class _KeptContents(Contents):
    measures = _kept(Contents.measures)
    own_measures = _kept(Contents.own_measures)
    default_measure = _kept(Contents.default_measure)


class Snapshot(Sweep):
    """It reads the folder once for each table. The tables are shared, so nobody may change one."""

    def __init__(self, results: Sweep) -> None:
        vars(self).update(vars(results))
        self.contents = _KeptContents(**vars(results.contents))

    to_pandas = _kept(Sweep.to_pandas)
    to_xarray = _kept(Sweep.to_xarray)
