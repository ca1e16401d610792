"""The files of results: a line of JSON a run, with a checksum, appended by one writer.

Appending needs no lock, which network file systems often lack, and a kill can tear only the last line.
"""

import base64
import json
import os
import secrets
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import FileError, warn

Row = dict[str, Any]

PENDING, LOST, FAILED, LIMIT, STOPPED, COMPLETE = STATUSES = (
    "pending",
    "lost",
    "failed",
    "limit",
    "stopped",
    "complete",
)
"""Of two rows for one run, the one whose status comes later here counts."""

_LINE = b'{"crc32":"%08x","row":%b}\n'
_ROW_STARTS = len(_LINE % (0, b"")) - 2
_SYNC_EVERY = 5.0  # wall-clock seconds: the most that a power cut loses


def pack(values: NDArray[Any]) -> dict[str, Any]:
    data = base64.b64encode(zlib.compress(values.tobytes(), 1)).decode()
    return {"dtype": values.dtype.str, "shape": values.shape, "data": data}


def unpack(packed: dict[str, Any]) -> NDArray[Any]:
    data = zlib.decompress(base64.b64decode(packed["data"]))
    return np.frombuffer(data, packed["dtype"]).reshape(packed["shape"])


def _line(text: bytes) -> bytes:
    return _LINE % (zlib.crc32(text), text)


def read_rows(path: Path) -> Iterator[Row]:
    """A file's sound rows. A last line without its end is still being written, or was cut by a kill."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):
                return
            text = line[_ROW_STARTS:].rstrip()[:-1]
            if _line(text).rstrip() == line.rstrip():
                yield json.loads(text)
            else:
                message = f"{path}, line {number} is damaged and left out; running the sweep redoes its run"
                warn(message, RuntimeWarning)


class RowWriter:
    """Appends to a new file of its own, which it makes at the first row."""

    def __init__(self, folder: Path, name: str) -> None:
        self._path = (
            folder / f"{name}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{secrets.token_hex(4)}.jsonl"
        )
        self._file: BinaryIO | None = None
        self._synced = time.monotonic()

    def write(self, row: Row) -> None:
        line = _line(json.dumps(row, separators=(",", ":")).encode())
        try:
            if self._file is None:
                self._path.parent.mkdir(exist_ok=True)
                self._file = self._path.open("xb", buffering=0)
            while line:
                line = line[self._file.write(line) :]
            if time.monotonic() - self._synced > _SYNC_EVERY:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise FileError(f"cannot write {self._path}: {error.strerror}") from None

    def close(self) -> None:
        if self._file is not None:
            with self._file:
                os.fsync(self._file.fileno())
