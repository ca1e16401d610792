import signal

import pytest

from ecosim._base.signals import HeldSignals, SignalHandler


def test_a_held_signal_reaches_the_earlier_handler_when_the_block_ends():
    seen = []
    with SignalHandler(seen.append):
        with HeldSignals(unwind=True) as held:
            signal.raise_signal(signal.SIGTERM)
            assert (held.caught, seen) == (signal.SIGTERM, [])
        assert seen == [signal.SIGTERM]


def test_only_the_named_signals_are_held():
    seen = []
    with SignalHandler(seen.append), HeldSignals([signal.SIGTERM]) as held:
        signal.raise_signal(signal.SIGINT)
        assert (held.caught, seen) == (None, [signal.SIGINT])


def test_a_signal_that_would_kill_can_unwind_instead():
    with pytest.raises(SystemExit, match="143"), HeldSignals(unwind=True):
        signal.raise_signal(signal.SIGTERM)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
