"""Handling Ctrl-C and SIGTERM, and holding them back until a piece of work is whole."""

import signal
import threading
from collections.abc import Callable, Iterable
from typing import Any, Self

_BOTH = (signal.SIGINT, signal.SIGTERM)


class SignalHandler:
    """Within `with`, the signals go to `handle`. Python allows that in the main thread only."""

    def __init__(self, handle: Callable[[int], object], numbers: Iterable[int] = _BOTH) -> None:
        self._handle, self._numbers = handle, numbers
        self._earlier: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in self._numbers:
                if signal.getsignal(number) is not None:  # one set outside Python could not be put back
                    self._earlier[number] = signal.signal(number, lambda caught, _: self._handle(caught))
        return self

    def __exit__(self, *_: object) -> None:
        while self._earlier:
            signal.signal(*self._earlier.popitem())


class HeldSignals(SignalHandler):
    """A signal only sets `caught`, and is delivered when the block ends. A second Ctrl-C acts at once.

    With `unwind`, one that would kill the process raises `SystemExit` instead, so that callers clean up.
    """

    def __init__(self, numbers: Iterable[int] = _BOTH, *, unwind: bool = False) -> None:
        super().__init__(self._hold, [n for n in numbers if signal.getsignal(n) != signal.SIG_IGN])
        self.caught: int | None = None
        self._unwind = unwind

    def _hold(self, number: int) -> None:
        # Schedulers and `timeout` send SIGTERM to the process and again to its group.
        insists = self.caught is not None and number == signal.SIGINT
        self.caught = number
        if insists:
            self.__exit__()

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self.caught is not None:
            number, self.caught = self.caught, None
            if self._unwind and signal.getsignal(number) == signal.SIG_DFL:
                raise SystemExit(128 + number)
            signal.raise_signal(number)
