"""Holding Ctrl-C and SIGTERM back until a piece of work is whole."""

import signal
import threading
from typing import Any, Self


class HeldSignals:
    """A signal only sets `caught`, and is delivered when the block ends. A second Ctrl-C acts at once."""

    def __init__(self) -> None:
        self.caught: int | None = None
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(number) not in (None, signal.SIG_IGN):
                    self._handlers[number] = signal.signal(number, self._catch)
        return self

    def _catch(self, number: int, _: object) -> None:
        # Schedulers and `timeout` send SIGTERM to the process and again to its group.
        insists = self.caught is not None and number == signal.SIGINT
        self.caught = number
        if insists:
            self.__exit__()

    def __exit__(self, *_: object) -> None:
        while self._handlers:
            signal.signal(*self._handlers.popitem())
        if self.caught is not None:
            number, self.caught = self.caught, None
            signal.raise_signal(number)
