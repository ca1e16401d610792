"""Feeds runs to an engine and writes their rows. It holds only the runs that are under way."""

import math
import queue
import re
import signal
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ecosim._base.errors import Error, StateError
from ecosim._base.signals import HeldSignals
from ecosim.sweeps.engines import Engine
from ecosim.sweeps.job import BATCH_WALL, RunLostError
from ecosim.sweeps.manifest import Manifest, maps_digest
from ecosim.sweeps.plan import Plan
from ecosim.sweeps.rows import FAILED, LIMIT, LOST, Row, RowWriter

ATTEMPTS = 3
_POLL_EVERY = 0.1  # wall-clock seconds between two looks at whether to halt
_MOST_NOTES = 10
_LARGEST_BATCH = 12
_TROUBLES = {FAILED: "failed", LIMIT: "reached a limit", LOST: "lost their worker"}


class Halt(HeldSignals):
    """When a sweep must stop before its end: at SIGTERM, or after `max_wall` seconds."""

    def __init__(self, max_wall: float | None) -> None:
        super().__init__([signal.SIGTERM], unwind=True)  # a script must not go on to analyse half a sweep
        self._deadline = math.inf if max_wall is None else time.monotonic() + max_wall

    def due(self) -> bool:
        return self.caught is not None or time.monotonic() >= self._deadline


class Coordinator:
    def __init__(
        self, manifest: Manifest, plan: Plan, engine: Engine, writer: RowWriter, halt: Halt, bar: Any
    ) -> None:
        # The manifest's functions, since a call with others gets here only if the user vouches for them.
        self._origin = {"sweep": manifest["id"], "functions": manifest["functions"]}
        if "maps" in manifest:
            self._origin["maps"] = maps_digest(manifest)
        self._plan, self._engine = plan, engine
        self._writer, self._halt, self._bar = writer, halt, bar
        self._under_way: dict[Any, list[int]] = {}
        self._handed_back: list[int] = []
        self._latest_wall = BATCH_WALL
        self._done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._first_trouble: dict[str, str] = {}
        self._warnings: dict[str, str] = {}
        self.written: Counter[str] = Counter()

    def run(self, numbers: Iterable[int]) -> None:
        try:
            for attempt in range(ATTEMPTS):
                numbers = self._attempt(numbers, retrying=attempt > 0)
            for number in numbers:
                reason = f"its worker died in each of {ATTEMPTS} attempts; was it out of memory?"
                self._write(number, {"status": LOST, "reason": reason})
        except Error:
            raise
        except Exception as error:
            raise StateError(
                f"the sweep cannot go on: {type(error).__name__}: {error}. Is the cluster up, and do its"
                " workers have this version of ecosim and every module that your functions use?"
            ) from error
        finally:
            self._writer.close()
            self._engine.close(list(self._under_way))

    def notes(self) -> list[str]:
        """What a user must hear of, since no worker's warning is seen."""
        troubles = [
            f"{self.written[status]:,} of the runs {_TROUBLES[status]}; the first: {first}"
            for status, first in self._first_trouble.items()
        ]
        return [*self._warnings.values(), *troubles]

    def _batch_size(self, *, retrying: bool) -> int:
        """Sending a run costs about 2 ms. Retries go alone, so that a death has one suspect."""
        fit = min(_LARGEST_BATCH, int(BATCH_WALL / max(self._latest_wall, 1e-3)), self.written.total() // 8)
        return 1 if retrying else max(1, fit)

    def _next_batch(self, fresh: Iterator[int], size: int) -> list[int]:
        batch, self._handed_back = self._handed_back[:size], self._handed_back[size:]
        return [*batch, *islice(fresh, size - len(batch))]

    def _attempt(self, numbers: Iterable[int], *, retrying: bool) -> list[int]:
        """Do each run once, and return those whose worker died."""
        fresh = iter(numbers)
        lost: list[int] = []
        while not self._halt.due():
            for _ in range(self._engine.room(retrying=retrying) - len(self._under_way)):
                if not (batch := self._next_batch(fresh, self._batch_size(retrying=retrying))):
                    break
                future = self._engine.submit(batch)
                self._under_way[future] = batch
                future.add_done_callback(self._done.put)
            if not self._under_way:
                return lost
            lost += self._collect()
        self._collect()
        return []

    def _collect(self) -> list[int]:
        try:
            futures = [self._done.get(timeout=_POLL_EVERY)]
        except queue.Empty:
            self._bar.update(0)
            return []
        lost = []
        for future in futures + [self._done.get() for _ in range(self._done.qsize())]:
            batch = self._under_way.pop(future)
            try:
                rows = self._engine.result(future)
            except RunLostError:
                lost += batch
                continue
            for number, row in zip(batch, rows, strict=False):
                self._write(number, row)
            self._handed_back += batch[len(rows) :]
            self._latest_wall = max((row["wall"] for row in rows), default=self._latest_wall)
        return lost

    def _write(self, number: int, row: Row) -> None:
        point, replicate = divmod(number, self._plan.replicates)
        labels = {
            "run": number,
            "point": point,
            "replicate": replicate,
            "seed": self._plan.seed_of(point, replicate),
        }
        self._writer.write(self._origin | labels | row)
        self.written[row["status"]] += 1
        if len(self._warnings) < _MOST_NOTES:
            for text in row.get("warnings", ()):  # the first of those that differ only in their numbers
                self._warnings.setdefault(re.sub(r"\d[\d.,]*", "", text), text)
        if row["status"] in _TROUBLES:
            where = f"{self._plan.design.origin(point)}, replicate {replicate}"
            self._first_trouble.setdefault(row["status"], f"{where}: {row['reason']}")
            counts = (f"{self.written[status]:,} {status}" for status in self._first_trouble)
            self._bar.set_postfix_str(", ".join(counts), refresh=False)
        self._bar.update()
