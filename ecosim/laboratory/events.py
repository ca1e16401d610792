"""The latest events of a live simulation, taken from the logs that a run would record."""

import heapq
import itertools
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim.engine.engine import Engine
from ecosim.scenarios import Scenario, clock
from ecosim.tables.codes import CAUSES, EVENT_KINDS
from ecosim.tables.table import NativeTable, native_tables

KEPT = 100  # of each kind
OWN_TRIPS = "your trips"
_PHRASES = {  # by the kind in the log: the kind in the list, and its words
    "birth": ("births", "{who} is born"),
    "mating": ("matings", "{who} mates with {other}"),
    "death": ("other deaths", "{who} dies: {cause}"),
    "leaving": ("groups", "{who} leaves its group"),
    "joining": ("groups", "{who} joins a group"),
    "settling": ("groups", "{who} settles"),
}


@dataclass(frozen=True)
class Event:
    number: int
    kind: str
    text: str
    time: float
    id: int
    x: float
    y: float

    @property
    def is_death(self) -> bool:
        return self.kind in ("kills", "other deaths")


def kinds_in(scenario: Scenario) -> list[str]:
    """Those that its list can hold."""
    of_animals = ["kills", "other deaths", "births", "matings", *["groups"] * clock.is_dated(scenario)]
    return of_animals * bool(scenario.species) + ["dances", OWN_TRIPS] * bool(scenario.hives)


class EventLog:
    """It records for as long as its engine lives, which changes no result."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._numbers = engine, itertools.count()
        self._latest: defaultdict[str, deque[Event]] = defaultdict(lambda: deque(maxlen=KEPT))
        self.piloted: int | None = None
        """The bee whose trips are listed."""
        columns = _native.new("char[]", b",id,")
        kinds = sum(1 << EVENT_KINDS.index(kind) for kind in _PHRASES)
        wanted = {"events": kinds, "trips": True, "sampled": -1, "columns": columns}
        with engine as handle:
            _native.check(lib.es_record_start(handle, _native.new("es_recording *", wanted)))
            logs = native_tables(lib.es_record_log, handle, engine.scenario.labels())
        self._logs = {log.name: log for log in logs}

    def take(self) -> None:
        """Empty the logs into the list."""
        with self._engine as handle:
            found = list(self._of_animals())
            if trips := self._logs.get("bees/trips"):
                found += [*self._dances(trips), *self._own_trips(trips)]
            for event in found:
                self._latest[event.kind].append(event)
            lib.es_record_clear(handle)

    def latest(self, kind: str) -> list[Event]:
        """Of one kind or of "all", newest first."""
        lists = self._latest.values() if kind == "all" else [self._latest[kind]]
        return heapq.nlargest(KEPT, itertools.chain(*lists), key=lambda event: (event.time, event.number))

    def find(self, number: int) -> Event | None:
        return next((one for one in itertools.chain(*self._latest.values()) if one.number == number), None)

    def _event(self, kind: str, text: str, *time_id_and_place: Any) -> Event:
        return Event(next(self._numbers), kind, text, *time_id_and_place)

    def _name_of(self, id: int) -> str:
        """With its species, unless it has died meanwhile."""
        animals = self._engine.tables["animals"]
        codes = animals.view("species")[animals.view("id") == id]
        return f"{list(self._engine.scenario.species)[codes[0]] if len(codes) else 'animal'} {id}"

    def _of_animals(self) -> Iterator[Event]:
        log = self._logs["events"]
        if not len(log):
            return
        names, causes = list(self._engine.scenario.species), [*CAUSES, *self._engine.journal.causes]
        killed = (log.view("cause") == CAUSES.index("predation")) & (log.view("other") >= 0)
        sorts = 2 * log.view("kind").astype(int) + killed
        rows = np.sort(np.concatenate([np.flatnonzero(sorts == sort)[-KEPT:] for sort in np.unique(sorts)]))
        wanted = ("kind", "species", "cause", "other", "time", "id", "x", "y")
        columns = [log.view(name)[rows].tolist() for name in wanted]
        for is_kill, code, species, cause, other, time, id, x, y in zip(killed[rows], *columns, strict=True):
            who = f"{names[species]} {id}"
            kind, phrase = _PHRASES[EVENT_KINDS[code]]
            if is_kill:
                yield self._event("kills", f"{self._name_of(other)} kills {who}", time, id, x, y)
            else:
                yield self._event(
                    kind, phrase.format(who=who, other=other, cause=causes[cause]), time, id, x, y
                )

    def _own_trips(self, log: NativeTable) -> Iterator[Event]:
        hives = self._engine.tables["hives"]
        for row in np.flatnonzero(log.view("bee") == self.piloted):
            trip = {name: log.view(name)[row].item() for name in log.columns}
            x, y = (float(hives.view(axis)[hives.view("id") == trip["hive"]].sum()) for axis in "xy")
            load = f"{trip['sugar']:.0f} J of sugar and {trip['pollen']:.1f} mg of pollen"
            dance = f", and dance {trip['circuits']:.0f} circuits" * (trip["circuits"] > 0)
            text = f"you bring home {load} at a cost of {trip['cost']:.1f} J{dance}"
            yield self._event(OWN_TRIPS, text, trip["time"], trip["bee"], x, y)

    def _dances(self, log: NativeTable) -> Iterator[Event]:
        rows = np.flatnonzero(log.view("circuits") > 0)[-KEPT:]
        plants = [name.replace("_", " ") for name in self._engine.scenario.labels()["plants"]]
        columns = [log.view(name)[rows].tolist() for name in ("plant", "distance", "time", "bee", "x", "y")]
        for plant, distance, *rest in zip(*columns, strict=True):
            yield self._event("dances", f"a bee dances for {plants[plant]} at {distance:.0f} m", *rest)
