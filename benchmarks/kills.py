"""Kills a run again and again with SIGKILL, and counts the committed frames that are then lost or wrong."""

import argparse
import json
import math
import os
import random
import signal
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

import ecosim
from ecosim.runs.recording import recording_of
from ecosim.simulation import job
from ecosim.storage import file_sink, recovery

SCENARIO = {"base": "forest", "species.rabbit.count": 200, "food.bushes.count": 100}
SECONDS, KILLS_A_RUN = 150, 10
COMPRESSING = "compressing\n"


@dataclass
class Result:
    kills: int = 0
    from_checkpoints: int = 0
    while_compressing: int = 0
    unreadable: int = 0
    frames_checked: int = 0
    frames_lost: int = 0
    frames_wrong: int = 0


def _pause(sim: ecosim.Simulation) -> None:
    """Its calls cut the run into slices, after each of which the child commits."""


def _run(path: Path, seed: int, record: ecosim.Record | None, **options: float) -> None:
    sim = ecosim.Simulation(SCENARIO, seed=seed, threads=1)
    hook = ecosim.every(_pause, seconds=1)
    sim.run(seconds=SECONDS, out=path, record=record, resume=True, hooks=hook, **options).close()


def _child(path: Path, seed: int, record: ecosim.Record | None, report: int, checkpoint_every: float) -> None:
    """Spends nearly all of its time writing, and reports the frames of each commit once it is made."""
    append, rewrite, job.COMMIT_EVERY = file_sink.FileSink.append, recovery.rewrite, 0

    def reporting(sink: file_sink.FileSink, batch: dict[str, np.ndarray]) -> None:
        append(sink, batch)
        if sink.published:
            os.write(report, b"%d\n" % sink.lengths["frames/time"])

    def compressing(*arguments: object) -> None:
        os.write(report, b"%s%d\n" % (COMPRESSING.encode(), SECONDS + 1))
        rewrite(*arguments)

    file_sink.FileSink.append, recovery.rewrite = reporting, compressing
    try:
        _run(path, seed, record, checkpoint_every=checkpoint_every)
    finally:
        os._exit(0)


def _kill_once(
    path: Path, seed: int, record: ecosim.Record | None, chance: random.Random, *, late: bool
) -> list[str]:
    """What the child reported; nothing if it reached its end first. A `late` kill waits for compression."""
    read, write = os.pipe()
    checkpoint_every = chance.choice([0, 0.03])  # 0 leaves checkpoints however fast the machine is
    if (child := os.fork()) == 0:
        _child(path, seed, record, write, math.inf if late else checkpoint_every)
    os.close(write)
    with os.fdopen(read) as reports:
        lines = [reports.readline() for _ in range(chance.randint(1, 12))]
        while late and lines[-1] and COMPRESSING not in lines:
            lines.append(reports.readline())
        time.sleep(chance.uniform(0, SECONDS / 1000 if late else 0.01))
        os.kill(child, signal.SIGKILL)
        killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
        return [*filter(None, lines), *reports] if killed and any(lines) else []


def _inspect(path: Path, truth: ecosim.Run, committed: int, result: Result) -> None:
    try:
        with ecosim.open(path) as run:
            frames, store = len(run.frame_times), recording_of(run).store
            result.frames_lost += max(0, committed - frames)
            result.frames_checked += frames
            for name, (length, _) in store.growth().items():
                if (
                    store.read(name).tobytes()
                    != recording_of(truth).store.read(name, slice(length)).tobytes()
                ):
                    result.frames_wrong += frames
                    break
    except ecosim.FileError:
        result.unreadable += 1


def trial(
    folder: Path, *, kills: int, seed: int, result: Result | None = None, record: ecosim.Record | None = None
) -> Result:
    """Kill and resume one run, then let it finish as `killed.h5` beside `unbroken.h5`."""
    result, chance, path = result or Result(), random.Random(seed), folder / "killed.h5"
    _run(folder / "unbroken.h5", seed, record)
    goal = result.kills + kills
    while result.kills < goal:
        checkpointed = job.checkpoint_path(path).exists()
        late = bool(record and record.compress) and 2 * (goal - result.kills) <= kills
        if not (reports := _kill_once(path, seed, record, chance, late=late)):
            path.unlink()
            continue
        result.kills += 1
        result.from_checkpoints += checkpointed
        result.while_compressing += COMPRESSING in reports
        with ecosim.open(folder / "unbroken.h5") as truth:
            _inspect(path, truth, int(reports[-1]), result)
    _run(path, seed, record)
    with ecosim.open(folder / "unbroken.h5") as truth:
        _inspect(path, truth, len(truth.frame_times), result)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--compress", action="store_true", help="aim half of the kills at compression")
    parser.add_argument("--json", action="store_true")
    options, result = parser.parse_args(), Result()
    record = ecosim.Record(compress=options.compress)
    while (left := options.kills - result.kills) > 0:
        with tempfile.TemporaryDirectory() as folder:
            trial(Path(folder), kills=min(left, KILLS_A_RUN), seed=result.kills, result=result, record=record)
    lines = (f"{name.replace('_', ' '):<18}{count:>8,}" for name, count in asdict(result).items())
    print(json.dumps(asdict(result)) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
