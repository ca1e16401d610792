"""`ecosim.recover`."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from ecosim._base.claims import Claim
from ecosim._base.outputs import PathLike

KILLED = "killed"


def recover(path: PathLike) -> bool:
    """Turn the file of a killed run into one that any HDF5 reader opens, with all that the run had saved.

    It writes a copy, which then replaces the file. The run can still be resumed.

    Returns:
        False if the file needed no recovery, and otherwise True.
    """
    from ecosim.storage.disk import sole_writer
    from ecosim.storage.file_store import FileStore
    from ecosim.storage.store import RUNNING

    with closing(FileStore(path)) as store:
        if store.plain and store.status != RUNNING:
            return False
    with sole_writer(Path(path).expanduser().resolve()) as claim:
        rewrite(claim.path, claim)
    return True


def rewrite(path: Path, claim: Claim, on_progress: Callable[[float], object] = lambda share: None) -> None:
    """Replace a claimed run's file with a copy that is properly closed, and compressed if its record asks."""
    from ecosim.storage.file_sink import FileSink
    from ecosim.storage.file_store import FileStore
    from ecosim.storage.store import RUNNING, copy_store

    mode = path.stat().st_mode
    with (
        closing(FileStore(path)) as store,
        FileSink(path, overwrite=True, claim=claim, compress=store.to_be_compressed) as sink,
    ):
        copy_store(store, sink, on_progress=on_progress)
        sink.finish(KILLED if store.status == RUNNING else store.status)
        sink.seal()
    with suppress(OSError):  # some file systems have no permissions
        path.chmod(mode)
