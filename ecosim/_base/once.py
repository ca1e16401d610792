"""A lock for what must be made only once, however many threads ask for it.

`functools.cache`, and `cached_property` from Python 3.12 on, let two threads each make a value and keep only
the later. If C holds a pointer into the earlier one, it then reads freed memory.
"""

import functools
import os
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def one_at_a_time(function: Callable[P, T]) -> Callable[P, T]:
    """For functions of a module that fill a cache. A forked child does not wait for its parent's threads."""
    lock = threading.RLock()

    def renew() -> None:
        nonlocal lock
        lock = threading.RLock()

    @functools.wraps(function)
    def locked(*args: P.args, **kwargs: P.kwargs) -> T:
        with lock:
            return function(*args, **kwargs)

    os.register_at_fork(after_in_child=renew)
    return locked
