"""Functions of the user's that a run calls as it goes."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ecosim._base import arguments
from ecosim._base.errors import LimitError, ScenarioError, StateError, brief
from ecosim._base.units import Quantity
from ecosim.engine import interventions
from ecosim.engine.engine import Engine

HookFunction = Callable[[Any], Any]  # of a `Simulation`, which is built on this module


class RunLimitError(Exception):
    """The run's own steps met a limit, which ends it. One that a hook meets is an ordinary exception."""


@dataclass(frozen=True)
class Hook:
    """A function and its interval. Make one with `ecosim.every`."""

    function: HookFunction
    name: str
    seconds: float | None
    steps: int | None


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

    `seconds` is rounded to whole steps. The run records the hook's `name`, by default the function's.
    """
    if not callable(function):
        raise ScenarioError(f"a hook must be a function of the simulation, not {brief(function)}")
    if (seconds is None) == (steps is None):
        raise ScenarioError("give seconds or steps")
    return Hook(
        function,
        _name_of(function) if name is None else str(name),
        None if seconds is None else arguments.number("seconds", seconds, low=1e-9, high=1e12, unit="s"),
        None if steps is None else arguments.whole("steps", steps, low=1),
    )


def _listed(signature: Iterable[Any]) -> str:
    return ", ".join(f"{name} every {steps} steps" for name, steps in signature) or "none"


def hook_list(hooks: Hook | Iterable[Hook] | None) -> list[Hook]:
    """The argument `hooks`, checked."""
    listed = list(hooks) if isinstance(hooks, Iterable) else [] if hooks is None else [hooks]
    for hook in listed:
        if not isinstance(hook, Hook):
            raise ScenarioError(f"hooks must be like [ecosim.every(function, seconds=10)], not {brief(hook)}")
    return listed


class Hooks:
    """The hooks of one run, and the simulation that they are called with."""

    def __init__(self, hooks: Hook | Iterable[Hook] | None, dt: float, sim: object = None) -> None:
        self._sim = sim
        self._hooks = [
            (hook, hook.steps or max(1, round((hook.seconds or 0) / dt))) for hook in hook_list(hooks)
        ]
        self.signature = [[hook.name, interval] for hook, interval in self._hooks]

    def require(self, signature: list[Any], action: str) -> None:
        """Refuse to go over a run again with other hooks than it had."""
        if signature != self.signature:
            raise StateError(
                f"cannot {action} this run without the hooks that it had ({_listed(signature)});"
                f" it was given {_listed(self.signature)}"
            )

    def advance(self, engine: Engine, end: int) -> int:
        """Take some steps towards step `end`, call the hooks that are then due, and return how many."""
        now = engine.steps
        try:
            taken = interventions.advance(engine, min([end - now, *(n - now % n for _, n in self._hooks)]))
        except LimitError as error:
            raise RunLimitError(error) from None
        for hook, interval in self._hooks:
            if (now + taken) % interval == 0:
                engine.journal.by = f"hook {hook.name}"
                try:
                    hook.function(self._sim)
                finally:
                    engine.journal.by = "python"
        return taken
