"""What lets any test run unattended. The time limits themselves are in pyproject.toml."""

import signal
from contextlib import suppress

import psutil
import pytest


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would every process that a test starts.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _kill_descendants(spared):
    for process in psutil.Process().children(recursive=True):
        if process.pid not in spared:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.hookimpl(wrapper=True)
def pytest_timeout_set_timer():
    """A test that is out of time loses the processes that it started, or `with Popen` would wait for them."""
    earlier = set(psutil.pids())
    result = yield
    fail = signal.getsignal(signal.SIGALRM)

    def kill_and_fail(number, frame):
        __tracebackhide__ = True
        _kill_descendants(spared=earlier)
        fail(number, frame)

    if callable(fail):
        signal.signal(signal.SIGALRM, kill_and_fail)
    return result
