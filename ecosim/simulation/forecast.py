"""How large a run will be, and whether there is room for it."""

import math
import resource
import shutil
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ecosim._base import machine
from ecosim._base.errors import warn
from ecosim.engine.engine import Engine
from ecosim.scenarios import Scenario, clock
from ecosim.simulation.recorder import Recorder

LARGE = 1e9  # bytes, from which the size is worth a word
_GROWTH = 3  # the room to leave for births: a run of `dynamic` ends up some 2.5 times its forecast
_SMALL = 1e6  # bytes, below which the machine is not asked for its room
_REMEDIES = {
    "frames": "record fewer columns or frames, as with Record(frames={longer}) (--frames {longer})",
    "counts": "count less often, as with Record(counts={longer}) (--counts {longer})",
    "genes": "record genes less often, as with Record(genes={longer}) (--genes {longer})",
    "layers": "record layers less often, as with Record(layers={longer}) (--layers {longer})",
    "genotypes": "record genotypes less often, as with Record(genotypes={longer}) (--genotypes {longer})",
}


def _sample(engine: Engine, log: str) -> tuple[str, int] | None:
    """The interval of `Record` that a log goes by, and its rows each time. None for a log of events."""
    group, _, table = log.partition("/")
    if group == "layers":
        return group, 1
    if group == "genotypes" and table:
        return group, list(engine.counts().values())[int(table)]
    if log == "counts/named_deaths":
        return group, len(engine.journal.causes) * len(engine.scenario.species)
    if group in _REMEDIES:
        return group, len(engine.tables[table]) if group == "frames" and table else 1
    if log == "bees/colonies":
        return "counts", len(engine.tables["hives"])
    if log == "bees/pollination":
        return "counts", len(engine.scenario.labels()["plants"])
    return None


def sampled_bytes(engine: Engine, recorder: Recorder, last_step: int, *, in_file: bool) -> Counter[str]:
    """Of frames, counts, genes and changing layers up to `last_step`, if every table keeps its length."""
    record, datasets = recorder.layout
    sizes: Counter[str] = Counter()
    for log, column, chunk in datasets:
        if sample := _sample(engine, log):
            group, rows = sample
            every = getattr(record, group) or math.inf  # layers without one are taken at the start and end
            steps = max(1, round(min(every / engine.scenario.dt, 2**62)))
            samples = math.ceil((last_step - engine.steps) / steps) + 1
            length = math.ceil(samples * rows / chunk) * chunk if in_file else samples * rows
            sizes[group] += length * column.dtype.itemsize * math.prod(column.shape)
    return sizes


def _fixed_bytes(engine: Engine, *, in_file: bool) -> int:
    """Of what is stored once. A run in memory shares the simulation's terrain."""
    terrain = engine.terrain
    computed = [
        name for name, one in engine.formulas.layers.items() if not one.changes and name not in terrain.layers
    ]
    shared: list[NDArray[Any]] = [terrain.height, terrain.ground, terrain.cover, *terrain.layers.values()]
    return 8 * terrain.ground.size * len(computed) + in_file * sum(values.nbytes for values in shared)


def _remedy(group: str, every: float | None, scenario: Scenario) -> str:
    if every is None:
        return "use fewer loci" if group == "genotypes" else "use fewer layers, or larger cells"
    longer = clock.length_text(scenario, 10 * max(every, scenario.dt))
    longer = f'"{longer}"' if clock.is_dated(scenario) else longer.removesuffix(" s")
    return _REMEDIES[group].format(longer=longer)


def _amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


def _shortage(size: int, path: Path | None) -> str | None:
    if path is None:
        memory = machine.memory_limit()
        return f"this process can have {_amount(memory)}" if size > memory else None
    limit, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    if limit != resource.RLIM_INFINITY and size > limit:
        return f"the limit on the size of files (ulimit -f) is {_amount(limit)}"
    disk = shutil.disk_usage(path.parent)
    replaced = path.stat().st_size if path.exists() else 0
    if disk.total and size > disk.free + replaced:
        return f"its disk has {_amount(disk.free)} free"
    return None


def announce(
    engine: Engine, recorder: Recorder, last_step: int, path: Path | None, *, quiet: bool, written: int = 0
) -> None:
    """Warn if a run may not fit in its file or in memory. If it is only large, say so unless `quiet`.

    A run that is resumed has `written` bytes already.
    """
    sizes = sampled_bytes(engine, recorder, last_step, in_file=path is not None)
    size = sizes.total() + (written or _fixed_bytes(engine, in_file=path is not None))
    if not sizes or size < _SMALL:
        return
    group = sizes.most_common(1)[0][0]
    remedy = _remedy(group, getattr(recorder.layout[0], group), engine.scenario)
    need = f"will take about {_amount(size)}"
    need = f"{path} {need}" if path else f"the run {need} of memory"
    need += " by its end if the populations stay as they are, and more as they grow"
    if shortage := _shortage(size + (_GROWTH - 1) * (sizes.total() - sizes["layers"]), path):
        elsewhere = "write it elsewhere" if path else "write it to a file with out="
        warn(f"{need}, but {shortage}; {elsewhere}, or {remedy}", RuntimeWarning)
    elif size >= LARGE and not quiet:
        print(f"note: {need}; for less, {remedy}", file=sys.stderr)
