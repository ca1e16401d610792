"""A cache of one answer. Replicates follow each other, and share all that their scenario decides."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def kept_for_latest(function: Function) -> Function:
    """Repeat the latest answer for the very same scenario, which cannot change, and equal other arguments.

    The answer is shared between threads, so nobody may change it. It must not hold the scenario, whose map it
    would keep in memory.
    """
    latest: tuple[Callable[[], object], tuple[Any, ...], Any] = (lambda: None, (), None)

    @functools.wraps(function)
    def answer(scenario: object, *others: Any) -> Any:
        nonlocal latest
        known, arguments, result = latest
        if known() is not scenario or arguments != others:
            result = function(scenario, *others)
            latest = weakref.ref(scenario), others, result
        return result

    return cast(Function, answer)
