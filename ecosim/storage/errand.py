"""A piece of work that a second thread does meanwhile."""

import threading
from collections.abc import Callable
from contextlib import suppress


class Errand:
    """Whichever thread comes to it first does it, so it is done once even if no new thread can start."""

    def __init__(self, work: Callable[[], object]) -> None:
        self._work: Callable[[], object] | None = work
        self._error: BaseException | None = None
        self._lock = threading.Lock()

    def start(self) -> None:
        with suppress(RuntimeError):
            threading.Thread(target=self._do, name="ecosim writer").start()

    def _do(self) -> None:
        with self._lock:
            work, self._work = self._work, None
            try:
                if work:
                    work()
            except BaseException as error:
                self._error = error

    def finish(self) -> None:
        """Wait for it, and raise what it raised, once. A wait that Ctrl-C has cut short can be repeated."""
        self._do()
        error, self._error = self._error, None
        if error:
            raise error
