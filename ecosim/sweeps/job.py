"""One run, as a worker does it."""

import pickle
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from ecosim._native import lib
from ecosim.errors import ScenarioError, StateError
from ecosim.runs import store
from ecosim.simulation import Simulation
from ecosim.sweeps.caught_warnings import caught_warnings
from ecosim.sweeps.measures import default_measures, own_measures
from ecosim.sweeps.plan import Plan
from ecosim.sweeps.rows import COMPLETE, FAILED, LIMIT, Row
from ecosim.sweeps.start import Start

_MOST_WARNINGS = 5  # kept of one run


def pack_functions(functions: Mapping[str, Callable[..., Any]]) -> bytes:
    """Each run unpacks its own copy, so that no state passes from one run to a worker's next."""
    try:
        return bytes(cloudpickle.dumps(dict(functions)))
    except Exception as error:
        raise ScenarioError(f"{' or '.join(functions)} cannot be sent to a worker: {error}") from None


@dataclass(frozen=True)
class Job:
    """All that a worker needs, sent to it once."""

    start: Start
    plan: Plan
    functions: bytes
    folder: Path
    model_version: int

    def run(self, number: int) -> Row:
        """A run's fault goes into its row. Only a worker that can do no run at all raises."""
        if self.model_version != lib.es_model_version():
            raise StateError(f"it has model version {lib.es_model_version()}, not {self.model_version}")
        functions = pickle.loads(self.functions)
        point, replicate = divmod(number, self.plan.replicates)
        row: Row = {"measures": {}, "own_measures": {}}
        began = time.perf_counter()
        with caught_warnings() as messages:
            try:
                changes, seed = self.plan.design.changes(point), self.plan.seed_of(replicate)
                with self.start.simulation(changes, seed) as sim:
                    self._simulate(sim, number, functions, row)
            except (Exception, SystemExit) as error:
                row |= {"status": FAILED, "reason": f"{type(error).__name__}: {error}"}
                row["traceback"] = traceback.format_exc()
        news = [text for text in messages if row["status"] == COMPLETE or row["reason"] not in text]
        return row | {"warnings": news[:_MOST_WARNINGS], "wall": round(time.perf_counter() - began, 4)}

    def _simulate(self, sim: Simulation, number: int, functions: dict[str, Any], row: Row) -> None:
        plan = self.plan
        if "setup" in functions:
            functions["setup"](sim)
        out = self.folder / plan.run_file(number) if plan.keep_runs else None
        with sim.run(
            seconds=plan.seconds, out=out, record=plan.record, overwrite=True, progress=False
        ) as run:
            complete = run.status == store.COMPLETE
            row |= {"status": COMPLETE, "reason": ""} if complete else {"status": LIMIT, "reason": run.status}
            row |= {"digest": sim.digest(), "measures": default_measures(run, complete=complete)}
            if "measure" in functions:
                row["own_measures"] = own_measures(functions["measure"](run))
