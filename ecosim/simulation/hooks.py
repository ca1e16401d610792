"""Functions of the user's that a run calls as it goes."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ecosim._base import arguments
from ecosim._base.errors import LimitError, ScenarioError, StateError, brief
from ecosim._base.units import YEAR, Quantity
from ecosim.engine import interventions
from ecosim.engine.engine import Engine
from ecosim.expressions import dates
from ecosim.scenarios import Scenario, clock, intervals

HookFunction = Callable[[Any], Any]  # of a `Simulation`, which is built on this module


class RunLimitError(Exception):
    """The run's own steps met a limit, which ends it. One that a hook meets is an ordinary exception."""


@dataclass(frozen=True)
class Hook:
    """A function that a run calls at an interval. Make one with `ecosim.every`."""

    function: HookFunction
    name: str
    seconds: float | None
    steps: int | None


@dataclass(frozen=True)
class YearlyHook(Hook):
    """One that keeps to the date of the scenario's start."""

    years: int


def _name_of(function: Any) -> str:
    if isinstance(function, functools.partial):
        return _name_of(function.func)
    return str(getattr(function, "__name__", type(function).__name__))


def every(
    function: HookFunction,
    *,
    seconds: Quantity | None = None,
    steps: int | None = None,
    name: str | None = None,
) -> Hook:
    """A hook for `run`: `function(sim)` follows each step that ends on a multiple of `seconds` or `steps`.

    `seconds` is rounded to whole steps, but whole years, as in "1 year", keep to the date of the scenario's
    start. The run records the hook's `name`, by default the function's.
    """
    if not callable(function):
        raise ScenarioError(f"a hook must be a function of the simulation, not {brief(function)}")
    if (seconds is None) == (steps is None):
        raise ScenarioError("give seconds or steps")
    name = _name_of(function) if name is None else str(name)
    if seconds is None:
        return Hook(function, name, None, arguments.whole("steps", steps, low=1))
    years = dates.whole_years(seconds)
    interval = arguments.number("seconds", years * YEAR if years else seconds, low=1e-9, high=1e12, unit="s")
    return (
        YearlyHook(function, name, interval, None, years) if years else Hook(function, name, interval, None)
    )


def _listed(signature: Iterable[Any]) -> str:
    return (
        ", ".join(f"{name} every {steps}{' steps' * isinstance(steps, int)}" for name, steps in signature)
        or "none"
    )


def hook_list(hooks: Hook | Iterable[Hook] | None) -> list[Hook]:
    """The argument `hooks`, checked."""
    listed = list(hooks) if isinstance(hooks, Iterable) else [] if hooks is None else [hooks]
    for hook in listed:
        if not isinstance(hook, Hook):
            raise ScenarioError(f"hooks must be like [ecosim.every(function, seconds=10)], not {brief(hook)}")
    return listed


class _Timer:
    """Says when one hook is due."""

    def __init__(self, hook: Hook, scenario: Scenario) -> None:
        self.hook, self._scenario = hook, scenario
        if isinstance(hook, YearlyHook):
            self._interval = -hook.years
        else:
            self._interval = hook.steps or intervals.interval_of(scenario, hook.seconds or 0)
        years = -self._interval
        self.interval = f"{years} year{'s' * (years > 1)}" if years > 0 else self._interval
        clock.refuse_stray_number(scenario, f"the interval of the hook {hook.name}", hook.seconds)

    def next_after(self, step: int) -> int:
        return intervals.next_end(self._scenario, self._interval, step)


class Hooks:
    """The hooks of one run, and the simulation that they are called with."""

    def __init__(self, hooks: Hook | Iterable[Hook] | None, scenario: Scenario, sim: object = None) -> None:
        self._sim = sim
        self._timers = [_Timer(hook, scenario) for hook in hook_list(hooks)]
        self.signature = [[timer.hook.name, timer.interval] for timer in self._timers]

    def require(self, signature: list[Any], action: str) -> None:
        """Refuse to go over a run again with other hooks than it had."""
        if signature != self.signature:
            raise StateError(
                f"cannot {action} this run without the hooks that it had ({_listed(signature)});"
                f" it was given {_listed(self.signature)}"
            )

    def advance(self, engine: Engine, end: int, before: Callable[[], object] = lambda: None) -> int:
        """Take some steps towards step `end`, and return how many. Call `before` and each hook then due."""
        now = engine.steps
        due = [(timer.hook, timer.next_after(now)) for timer in self._timers]
        try:
            taken = interventions.advance(engine, min([end, *(step for _, step in due)]) - now)
        except LimitError as error:
            raise RunLimitError(error) from None
        for hook, step in due:
            if step == now + taken:
                before()
                engine.journal.by = f"hook {hook.name}"
                try:
                    hook.function(self._sim)
                finally:
                    engine.journal.by = "python"
        return taken
