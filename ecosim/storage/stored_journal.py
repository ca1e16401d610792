"""The groups `changes/`, `series/`, `names/` and `terrain/changes/`: what Python did within a run."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim.engine.journal import Journal
from ecosim.storage.store import Sink, Store
from ecosim.tables import Column
from ecosim.terrain import Terrain

CAUSE_NAMES, _SERIES_NAMES = "names/causes", "names/series"
_TIME = Column(np.dtype(np.float64), unit="s", meaning="simulated time")
_NAME = np.dtype(f"S{lib.ES_NAME_BYTES}")
_DATASETS = {
    "changes/json": Column(np.dtype(np.uint8), meaning="UTF-8 JSON, a line a change: time, kind, by, detail"),
    "series/time": _TIME,
    "series/name": Column(np.dtype(np.int32), meaning="which series", labels=(), more_labels=_SERIES_NAMES),
    "series/value": Column(np.dtype(np.float64), meaning="as given to log"),
    CAUSE_NAMES: Column(_NAME, meaning="causes of death that the user named, in UTF-8"),
    _SERIES_NAMES: Column(_NAME, meaning="series that the user logged, in UTF-8"),
    "terrain/changes/time": _TIME,
    "terrain/changes/cell": Column(np.dtype(np.int64), meaning="row × columns + column"),
    "terrain/changes/ground": Column(np.dtype(np.uint8), meaning="its new ground", labels=Terrain.GROUND),
}
_FULL = 20_000  # entries


class JournalWriter:
    """Empties a journal into batches of rows."""

    def __init__(self, journal: Journal) -> None:
        self._journal, self._causes_written = journal, 0
        self._series: dict[str, int] = {}

    @staticmethod
    def declare(sink: Sink) -> None:
        for path, column in _DATASETS.items():
            sink.declare(path, column, 64 if column.dtype == _NAME else 4096)

    def follow(self, store: Store, lengths: dict[str, int]) -> None:
        """Go on from the first rows of a store."""
        self._causes_written = lengths[CAUSE_NAMES]
        names = store.read(_SERIES_NAMES, slice(lengths[_SERIES_NAMES]))
        self._series = {name.decode(): code for code, name in enumerate(names)}

    @property
    def full(self) -> bool:
        journal = self._journal
        return len(journal.changes) + len(journal.series) > _FULL or bool(journal.ground)

    def take(self) -> dict[str, NDArray[Any]]:
        journal, known = self._journal, len(self._series)
        rows: dict[str, Any] = {
            "changes/json": bytearray("".join(f"{line}\n" for line in journal.changes).encode()),
            "series/time": [time for time, _, _ in journal.series],
            "series/name": [
                self._series.setdefault(name, len(self._series)) for _, name, _ in journal.series
            ],
            "series/value": [value for _, _, value in journal.series],
            CAUSE_NAMES: [cause.encode() for cause in journal.causes[self._causes_written :]],
            _SERIES_NAMES: [name.encode() for name in list(self._series)[known:]],
        }
        if journal.ground:
            times, cells, codes = zip(*journal.ground, strict=True)
            counts = [len(changed) for changed in cells]
            rows["terrain/changes/time"], rows["terrain/changes/cell"] = (
                np.repeat(times, counts),
                np.concatenate(cells),
            )
            rows["terrain/changes/ground"] = np.repeat(codes, counts)
        journal.changes, journal.series, journal.ground = [], [], []
        self._causes_written = len(journal.causes)
        return {
            path: np.asarray(values, _DATASETS[path].dtype) for path, values in rows.items() if len(values)
        }


def read_changes(store: Store) -> list[dict[str, Any]]:
    lines = store.read("changes/json").tobytes().splitlines() if store.columns("changes") else []
    return [json.loads(line) for line in lines]
