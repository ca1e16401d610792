"""Compressing a run's file once the run has ended.

Until then it is written as any other, since a commit may not touch the rows of an earlier one, and a
compressed chunk cannot grow in place.
"""

from contextlib import suppress
from pathlib import Path

from ecosim._base.claims import Claim
from ecosim._base.errors import FileError
from ecosim._base.progress import progress_bar
from ecosim._base.signals import HeldSignals
from ecosim.storage import recovery


class _SignalError(Exception):
    """Ends the copy for a signal that is being held."""


def compress(path: Path, claim: Claim, signals: HeldSignals, progress: bool | None) -> str:
    """Returns what to warn of, if anything. After a signal or a failure, the file is as it was."""

    def show(share: float) -> None:
        if signals.caught:
            raise _SignalError
        bar.update(100 * share - bar.n)

    try:
        with progress_bar(100, label="compress", unit="%", show=progress) as bar, suppress(_SignalError):
            recovery.rewrite(path, claim, show)
            bar.update(100 - bar.n)
    except FileError as error:
        claim.confirm()
        return f"is whole, but not compressed: {error}; to try again, run it with resume=True (--resume)"
    return ""
