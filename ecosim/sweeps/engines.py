"""Where a sweep's runs are done: in this process, in local ones, or on a Dask cluster.

An `Engine` here turns the numbers of runs into a future of their rows. It is no part of `ecosim.engine`.
"""

import gc
import math
import os
import pickle
import secrets
import signal
import threading
import time
from abc import ABC, abstractmethod
from concurrent.futures import BrokenExecutor, Future
from typing import Any

from tqdm import tqdm

from ecosim._base.errors import ScenarioError, warn
from ecosim.sweeps.job import Job, RunLostError
from ecosim.sweeps.rows import Row

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_WORKER_SETTINGS = _ONE_THREAD | {"OMP_PROC_BIND": "false"}  # or every worker would go to the first core


class Engine(ABC):
    @abstractmethod
    def room(self, *, retrying: bool) -> int:
        """How many batches may be under way at once."""

    @abstractmethod
    def submit(self, numbers: list[int]) -> Any: ...

    def result(self, future: Any) -> list[Row]:
        """The rows of a future that is done, which may be fewer than its runs; or raises `RunLostError`."""
        rows: list[Row] = future.result()
        return rows

    @abstractmethod
    def close(self, unfinished: list[Any]) -> None: ...


class InProcess(Engine):
    """One run after the other, where a debugger or a profiler sees them."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def room(self, *, retrying: bool) -> int:
        return 1

    def submit(self, numbers: list[int]) -> Future[list[Row]]:
        future: Future[list[Row]] = Future()
        try:
            future.set_result(self._job.run_batch(numbers))
        except RunLostError as error:
            future.set_exception(error)
        return future

    def close(self, unfinished: list[Any]) -> None:
        """Nothing outlives a run."""


_latest: dict[str, Job] = {}  # in a worker: the job that it last unpacked


def _work(token: str, packed: bytes | None, numbers: list[int]) -> list[Row]:
    if (job := _latest.get(token)) is None:
        if packed is None:  # loky replaces a worker that has grown, and the new one was never sent the job
            return []
        job = pickle.loads(packed)
        _latest.clear()
        _latest[token] = job
    return job.run_batch(numbers)


def _serve(coordinator: int) -> None:
    """Leave Ctrl-C to the coordinator, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == coordinator:
            time.sleep(1)
        os._exit(1)

    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a killed worker would leak
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    gc.freeze()  # the modules stay, so no collection need go through them, nor the last one at its exit


class Processes(Engine):
    """Local processes. A death breaks a whole loky pool, so each has its own: only one batch is then lost."""

    def __init__(self, job: Job, workers: int) -> None:
        self._packed, self._workers = pickle.dumps(job), workers
        self._idle: list[Any] = []
        self._busy: dict[Any, Any] = {}

    def room(self, *, retrying: bool) -> int:
        return self._workers

    def submit(self, numbers: list[int]) -> Any:
        import loky

        if self._idle:
            pool, packed = self._idle.pop(), None
        else:
            pool = loky.ProcessPoolExecutor(
                1, initializer=_serve, initargs=(os.getpid(),), env=_WORKER_SETTINGS
            )
            packed = self._packed
        try:
            future = pool.submit(_work, "", packed, numbers)
        except BrokenExecutor:  # it died between two runs
            pool.shutdown()
            return self.submit(numbers)
        self._busy[future] = pool
        return future

    def result(self, future: Any) -> list[Row]:
        from loky.process_executor import TerminatedWorkerError

        pool = self._busy.pop(future)
        if isinstance(future.exception(), TerminatedWorkerError):
            pool.shutdown()
            raise RunLostError
        if future.exception() is None and not future.result():
            pool.shutdown()  # loky measures growth from a worker's first batch, so that must bring the map
        else:
            self._idle.append(pool)
        return super().result(future)

    def close(self, unfinished: list[Any]) -> None:
        for pool in self._busy.values():
            pool.shutdown(kill_workers=True)
        for pool in self._idle:
            pool.shutdown()


_NO_WORKERS_YET = (
    "the Dask cluster has no workers yet, and the sweep waits for one; if no job is in the queue, see the"
    " jobs' logs, and that cluster.adapt or cluster.scale was called"
)
_NO_WORKERS_LEFT = (
    "the Dask cluster has no workers left, and the sweep waits for new ones; if its jobs have reached their"
    " walltime, only cluster.adapt replaces them, and cluster.scale does not. If no job is in the queue, stop"
    " the sweep with Ctrl-C: its out= folder keeps the finished runs"
)


def _held(packed: bytes) -> bytes:
    return packed


class Dask(Engine):
    """Any Dask client. The cluster stays the caller's."""

    _LEAST_ROOM = 200  # enough waiting work for an adaptive cluster to grow
    _RECOUNT_EVERY, _WARN_AFTER = 5.0, 60.0  # wall-clock seconds

    def __init__(self, job: Job, client: Any) -> None:
        self._client, self._token = client, secrets.token_hex(8)
        # A task's result can be made again when the workers that hold it die; scattered data cannot.
        self._packed = client.submit(_held, pickle.dumps(job), pure=False)
        self._threads, self._counted = 0, -self._RECOUNT_EVERY
        self._had_workers, self._warn_at = False, time.monotonic() + self._WARN_AFTER

    @staticmethod
    def check(client: Any) -> None:
        if not all(hasattr(client, name) for name in ("submit", "nthreads", "cancel")):
            raise ScenarioError(f"executor must be a dask.distributed.Client, not {type(client).__name__}")

    def room(self, *, retrying: bool) -> int:
        if time.monotonic() - self._counted > self._RECOUNT_EVERY:
            self._count_threads()
        if retrying:
            return 1  # Dask blames a death on every run that waits at the worker, too
        return max(self._LEAST_ROOM, 3 * self._threads)

    def _count_threads(self) -> None:
        """Dask cannot tell queued jobs from jobs that will never come, so without workers this only warns."""
        self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        if self._threads:
            self._had_workers, self._warn_at = True, self._counted + self._WARN_AFTER
        elif self._counted >= self._warn_at:
            self._warn_at = math.inf
            warn(_NO_WORKERS_LEFT if self._had_workers else _NO_WORKERS_YET, RuntimeWarning)

    def submit(self, numbers: list[int]) -> Any:
        key = f"ecosim-{secrets.token_hex(16)}"
        return self._client.submit(_work, self._token, self._packed, numbers, key=key)

    def result(self, future: Any) -> list[Row]:
        from distributed import KilledWorker

        try:
            return super().result(future)
        except KilledWorker:
            raise RunLostError from None
        finally:
            future.release()

    def close(self, unfinished: list[Any]) -> None:
        if self._client.status == "running":
            self._client.cancel([*unfinished, self._packed])
