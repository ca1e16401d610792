"""Writes a run to HDF5, so that a killed job leaves every committed row readable.

The file is in single-writer, multiple-reader mode, in which nothing can be created and only numbers can be
appended. After each batch is flushed, `commit` gets the new length of every growing dataset.
"""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Self

import h5py
import numpy as np
from numpy.typing import NDArray

from ecosim._base.claims import Claim
from ecosim._base.errors import Error, FileError
from ecosim._base.outputs import Inputs, PathLike, Scratch, check_output
from ecosim.storage import disk
from ecosim.storage.errand import Errand
from ecosim.storage.store import RUNNING, Sink
from ecosim.tables import Column

_STATUS_BYTES = 512
# A kill can cut a write between two pages of memory, which would spoil a header that lay across them.
_PAGE = 4096
_FIXED_CHUNK_BYTES = 1 << 19
_DEFLATE_LEVEL = 1
_TEXT = h5py.string_dtype()
_TEXT_IN_FILE, _TEXT_IN_MEMORY = h5py.h5t.py_create(_TEXT, logical=True), h5py.h5t.py_create(_TEXT)
_SCALAR = h5py.h5s.create(h5py.h5s.SCALAR)
_UTF8_LINKS = h5py.h5p.create(h5py.h5p.LINK_CREATE)
_UTF8_LINKS.set_char_encoding(h5py.h5t.CSET_UTF8)


def _attribute(value: Any) -> Any:
    is_names = isinstance(value, tuple | list) and all(isinstance(item, str) for item in value)
    return np.array(value, _TEXT) if is_names else value


def _write_text(dataset: Any, name: bytes, text: str | tuple[str, ...]) -> None:
    space = _SCALAR if isinstance(text, str) else h5py.h5s.create_simple((len(text),))
    h5py.h5a.create(dataset, name, _TEXT_IN_FILE, space).write(np.array(text, _TEXT), _TEXT_IN_MEMORY)


def _fixed_chunks(values: NDArray[Any]) -> tuple[int, ...]:
    """For compressing a dataset that does not grow; none if it is too small to gain."""
    if values.nbytes <= _PAGE:
        return ()
    lengths, room = [], _FIXED_CHUNK_BYTES // values.itemsize
    for length in reversed(values.shape):
        lengths.append(min(length, room))
        room //= lengths[-1]
    return tuple(reversed(lengths))


class FileSink(Sink):
    """It is set up under a scratch name, and takes its own at `begin` or `seal`.

    It works through h5py's low-level calls, which cost a fifth of the usual ones.
    Use `compress` only for a copy, which comes in whole chunks: HDF5 stores a compressed chunk anew whenever
    it grows, and in this mode never frees the old one.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        overwrite: bool,
        inputs: Inputs = (),
        claim: Claim | None = None,
        compress: bool = False,
    ) -> None:
        self.path = check_output(path, overwrite=overwrite, inputs=inputs, claim=claim)
        self._overwrite, self.claim, self._compress = overwrite, claim, compress
        self._scratch, self.published = Scratch(self.path), False
        self._place = self.path.absolute()
        self._growing: dict[str, Any] = {}
        self._chunk_bytes: dict[str, int] = {}
        self.lengths: dict[str, int] = {}
        self._descriptor: int | None = None
        self._failed = False
        self._errand: Errand | None = None
        with self._writing():
            self._room = disk.Room(self.path.parent)
        try:
            with self._writing():
                self._room.require(0)
                # No chunk cache: rows go straight from the simulation's buffers to the file.
                self._file = h5py.File(
                    self._scratch.path,
                    "x",  # ext4 makes the close of a truncated file wait for the disk
                    libver=("v110", "v110"),
                    rdcc_nbytes=0,
                    track_order=True,
                    locking=False,
                    fs_strategy="page",
                    fs_page_size=_PAGE,
                )
                self._descriptor = self._file.id.get_vfd_handle()
                self._room.follow(self._descriptor)
                self._identity = os.fstat(self._descriptor)
        except BaseException:
            self.abandon()
            raise
        self._groups = {"": self._file["/"]}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.abandon()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        if self._failed:
            raise FileError(f"cannot write {self.path}: an earlier write failed")
        try:
            yield
        except Error:
            raise
        except (OSError, RuntimeError) as error:
            if not isinstance(error, disk.NoRoomError):
                self._cut_off()
            code = getattr(error, "errno", None)
            cause = "the disk is full" if code == errno.ENOSPC else os.strerror(code) if code else error
            raise FileError(f"cannot write {self.path}: {cause}") from None

    def _cut_off(self) -> None:
        """Leave the file as a kill would. HDF5's close would go on to describe rows that it never wrote."""
        self._failed = True
        if self._descriptor is not None:
            nowhere = os.open(os.devnull, os.O_RDWR)
            os.dup2(nowhere, self._descriptor, inheritable=False)
            os.close(nowhere)

    def _close(self) -> None:
        """Once only: after a close that failed, any use of the file crashes HDF5."""
        if self._descriptor is not None:
            self._descriptor = None
            self._file.close()

    def _group(self, name: str) -> Any:
        if name not in self._groups:
            parent, _, own = name.rpartition("/")
            self._groups[name] = self._group(parent).create_group(own, track_order=True)
        return self._groups[name]

    def _create(
        self, path: str, column: Column, shape: tuple[int, ...], chunks: tuple[int, ...], *, grows: bool
    ) -> Any:
        group, _, name = path.rpartition("/")
        options = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        options.set_obj_track_times(False)
        options.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
        if chunks:
            options.set_chunk(chunks)
        if chunks and self._compress:
            options.set_shuffle()
            options.set_deflate(_DEFLATE_LEVEL)
        space = h5py.h5s.create_simple(shape, (h5py.h5s.UNLIMITED, *chunks[1:]) if grows else None)
        kind = h5py.h5t.py_create(column.dtype, logical=True)
        dataset = h5py.h5d.create(self._group(group).id, name.encode(), kind, space, options, _UTF8_LINKS)
        _write_text(dataset, b"units", column.unit)
        _write_text(dataset, b"meaning", column.meaning)
        if column.labels is not None:
            _write_text(dataset, b"labels", column.labels)
        if column.more_labels:
            _write_text(dataset, b"more_labels", column.more_labels)
        return dataset

    def describe(self, group: str, attributes: Mapping[str, Any]) -> None:
        with self._writing():
            self._group(group).attrs.update({name: _attribute(value) for name, value in attributes.items()})

    def _put(self, path: str, column: Column, values: NDArray[Any]) -> Any:
        with self._writing():
            self._room.require(values.nbytes)
            chunks = _fixed_chunks(values) if self._compress else ()
            dataset = self._create(path, column, values.shape, chunks, grows=False)
            _overwrite(dataset, values)
        return dataset

    def put(self, path: str, column: Column, values: NDArray[Any]) -> None:
        self._put(path, column, values)

    def declare(self, path: str, column: Column, chunk_rows: int) -> None:
        chunks = (chunk_rows, *(max(1, length) for length in column.shape))
        with self._writing():
            self._growing[path] = self._create(path, column, (0, *column.shape), chunks, grows=True)
        self.lengths[path], self._chunk_bytes[path] = 0, int(np.prod(chunks)) * column.dtype.itemsize

    def begin(self) -> None:
        self.lengths = dict(sorted(self.lengths.items()))
        lengths = Column(np.dtype(np.int64), meaning="rows of each growing dataset that are safely written")
        status = Column(np.dtype(f"S{_STATUS_BYTES}"), meaning="running, complete, or why it stopped")
        self._commit = self._put("commit", lengths, np.array(list(self.lengths.values()), np.int64))
        self._status = self._put("status", status, np.array(RUNNING.encode(), status.dtype))
        with self._writing():
            _write_text(self._commit, b"datasets", tuple(self.lengths))
            self._file.swmr_mode = True
            self._file.flush()

    def publish(self) -> None:
        """Give the file its name."""
        with self._writing():
            self._scratch.publish(overwrite=self._overwrite, claim=self.claim)
        self.published = True

    @property
    def has_its_name(self) -> bool:
        return self._place.exists() and os.path.samestat(self._place.stat(), self._identity)

    def confirm(self) -> None:
        """Raise if the name now belongs to another's file, or to none."""
        if self.claim:
            self.claim.confirm()
        if not self.has_its_name:
            raise FileError(f"{self.path} was moved, removed or replaced while this job was writing it")

    def _write_rows(self, path: str, rows: NDArray[Any]) -> int:
        dataset, start = self._growing[path], self.lengths[path]
        dataset.set_extent((start + len(rows), *rows.shape[1:]))
        if rows.size:
            target = dataset.get_space()
            target.select_hyperslab((start,) + (0,) * (rows.ndim - 1), rows.shape)
            dataset.write(h5py.h5s.create_simple(rows.shape), target, np.ascontiguousarray(rows))
        return start + len(rows)

    def append(self, batch: Mapping[str, NDArray[Any]]) -> None:
        with self._writing():
            self._room.require(sum(rows.nbytes + self._chunk_bytes[path] for path, rows in batch.items()))
            lengths = self.lengths | {path: self._write_rows(path, rows) for path, rows in batch.items()}
            self._file.flush()
            _overwrite(self._commit, np.array(list(lengths.values()), np.int64))
            self._commit.flush()
        self.lengths = lengths

    def append_meanwhile(self, batch: Mapping[str, NDArray[Any]]) -> None:
        self._errand = Errand(lambda: self.append(batch))
        self._errand.start()

    def settle(self) -> None:
        if self._errand:
            self._errand.finish()

    def sync(self) -> None:
        """Wait until what is committed would outlast a power cut."""
        with self._writing():
            self._room.sync()

    def finish(self, status: str) -> None:
        self.settle()
        with self._writing():
            _overwrite(self._status, np.array(status.encode(errors="replace"), f"S{_STATUS_BYTES}"))
            self._close()

    def seal(self) -> None:
        """Close a file that will not grow, and give it its name."""
        with self._writing():
            self._close()
        self.sync()
        self.publish()

    def abandon(self) -> None:
        """Close the file if it is open, and remove it if it never got its name."""
        with suppress(Exception):
            self.settle()
        with suppress(OSError, RuntimeError):
            self._close()
        self._room.close()
        self._scratch.discard()


def _overwrite(dataset: Any, values: NDArray[Any]) -> None:
    if values.size:
        dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, np.asarray(values, order="C"))
