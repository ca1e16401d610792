"""Collects the warnings of one run, also where a Dask worker has several going in threads."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_lock = threading.Lock()
_by_thread: dict[int, list[str]] = {}
_patch = ExitStack()  # `catch_warnings` is global, so the first thread in sets it up and the last undoes it


@contextmanager
def caught_warnings() -> Iterator[list[str]]:
    """Yield a list that gets each distinct message."""
    messages: list[str] = []
    with _lock:
        if not _by_thread:
            _patch.enter_context(warnings.catch_warnings(action="always"))
            warnings.simplefilter("ignore", ResourceWarning)
            warnings.showwarning = _collector(warnings.showwarning)
        _by_thread[threading.get_ident()] = messages
    try:
        yield messages
    finally:
        with _lock:
            del _by_thread[threading.get_ident()]
            if not _by_thread:
                _patch.close()


def _collector(usual: Any) -> Any:
    def collect(message: Warning | str, *details: Any, **options: Any) -> None:
        messages = _by_thread.get(threading.get_ident())
        if messages is None:
            usual(message, *details, **options)
        elif str(message) not in messages:
            messages.append(str(message))

    return collect
