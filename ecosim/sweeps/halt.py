"""When a sweep must stop before its end."""

import signal
import threading
import time
from typing import Any, Self


class Halt:
    """Within `with`, SIGTERM only sets `terminated`; on leaving, it takes its usual course."""

    def __init__(self, max_wall: float | None) -> None:
        self._deadline = None if max_wall is None else time.monotonic() + max_wall
        self._usual: Any = None
        self.terminated = False

    def due(self) -> bool:
        return self.terminated or (self._deadline is not None and time.monotonic() >= self._deadline)

    def _note(self, *_: object) -> None:
        self.terminated = True

    def __enter__(self) -> Self:
        ours_to_take = signal.getsignal(signal.SIGTERM) not in (None, signal.SIG_IGN)
        if ours_to_take and threading.current_thread() is threading.main_thread():
            self._usual = signal.signal(signal.SIGTERM, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        if self._usual is not None:
            signal.signal(signal.SIGTERM, self._usual)
        if self.terminated and callable(self._usual):
            self._usual(signal.SIGTERM, None)
        elif self.terminated:
            raise SystemExit(128 + signal.SIGTERM)  # a script must not go on to analyse half a sweep
