"""The tables of a running simulation."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, StateError, listed
from ecosim.engine import advice
from ecosim.engine.engine import Engine
from ecosim.tables import Table
from ecosim.tables.table import NativeTable


class LiveTable(Table):
    """A table of a running simulation, such as `sim.animals`.

    Taking a column copies nothing, and the array keeps its values when the simulation steps on.
    """

    def __init__(self, engine: Engine, number: int, native: NativeTable) -> None:
        super().__init__(native.name, native.columns)
        self._engine, self._number, self._native = engine, number, native

    def __len__(self) -> int:
        with self._engine:
            return len(self._native)

    def _values(self, name: str) -> NDArray[Any]:
        with self._engine:
            return self._native.view(name)

    @contextmanager
    def edit(self, *names: str) -> Iterator[Any]:
        """Change columns in a `with` block, which gets a writable array, or a tuple for several names.

        The values are checked and take effect when the block ends. If one is invalid, or the block raises,
        nothing changes.
        """
        if not names:
            raise ScenarioError("edit needs the name of a column")
        if len(set(names)) < len(names):
            raise ScenarioError(f"edit names a column twice: {listed(names)}")
        with self._engine as handle:
            arrays = [np.array(self[name]) for name in names]
            layouts, changes = [(array.shape, array.dtype) for array in arrays], self._engine.changes
            yield arrays[0] if len(arrays) == 1 else tuple(arrays)
            with self._engine:
                if changes != self._engine.changes or layouts != [
                    (array.shape, array.dtype) for array in arrays
                ]:
                    raise StateError(
                        "the simulation or an array's shape changed within `edit`; the edit is dropped"
                    )
                numbers, values = (
                    [self._native.numbers[name] for name in names],
                    [_native.pointer(a) for a in arrays],
                )
                motion = advice.motion_before_edit(self._engine, self.name, names)
                _native.check(lib.es_sim_write(handle, self._number, len(names), numbers, values))
                self._engine.changed("edit", table=self.name, columns=names)
                advice.warn_of_idle_edit(self._engine, motion)
