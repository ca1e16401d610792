"""The layers of a recorded run, and forage as a layer."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import UnknownNameError, brief, listed, suggest
from ecosim.expressions.dates import dates_after
from ecosim.runs.recording import Recording
from ecosim.storage import stored_layers

if TYPE_CHECKING:
    import xarray as xr


class RecordedLayers(Mapping[str, "xr.DataArray"]):
    """Each is read when it is asked for."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording

    def __getitem__(self, name: str) -> "xr.DataArray":
        return self.samples(name, slice(None))

    def times(self, name: str) -> NDArray[np.float64]:
        """Those (s) at which a layer was recorded."""
        if name not in self:
            raise UnknownNameError(f"this run has no layer {brief(name)}; {suggest(name, self)}")
        if self._recording.store.declared(f"layers/{name}"):
            return self._recording.store.read(f"layers/{name}/time")
        return np.array([self._recording.attributes["start_time"]], np.float64)

    def samples(self, name: str, which: slice) -> "xr.DataArray":
        """A layer at some of its `times`. The others are not read."""
        import xarray as xr

        times, store, terrain = self.times(name)[which], self._recording.store, self._recording.terrain
        if store.declared(f"layers/{name}"):
            values = store.read(f"layers/{name}/value", which)
        else:
            values = terrain.layers[name][which]
        y, x = ((np.arange(cells) + 0.5) * terrain.cell_size for cells in terrain.ground.shape)
        column = stored_layers.column(self._recording.scenario, name, terrain.ground.shape)
        attributes = {"units": column.unit} | ({"labels": list(column.labels)} if column.labels else {})
        layer = xr.DataArray(values, {"time": times, "y": y, "x": x}, name=name, attrs=attributes)
        start = self._recording.start_date
        return layer if start is None else layer.assign_coords(date=("time", dates_after(start, times)))

    def __contains__(self, name: object) -> bool:
        return name in self._recording.scenario.layers

    def __iter__(self) -> Iterator[str]:
        return iter(self._recording.scenario.layers)

    def __len__(self) -> int:
        return len(self._recording.scenario.layers)

    def __repr__(self) -> str:
        return f"<Layers: {listed(self) or 'none'}>"


def forage_grid(source: Any, kind: int) -> tuple[NDArray[Any], float]:
    """A state's forage in each patch, indexed [y, x] and NaN with no land; and a patch's side in metres."""
    table, terrain = source.forage, source.terrain
    rows = table["kind"] == kind
    amounts = np.where(table["area"][rows] > 0, table["amount"][rows], np.nan)
    # The first patch is cut short only along a side that holds no other.
    block = round(2 * float(max(table[axis][rows][0] for axis in "xy")) / terrain.cell_size)
    return amounts.reshape([-(-cells // block) for cells in terrain.ground.shape]), block * terrain.cell_size
