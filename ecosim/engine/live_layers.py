"""The layers of a running simulation."""

from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

from ecosim._base.errors import UnknownNameError, brief, listed, suggest
from ecosim.engine.engine import Engine


class LiveLayers(Mapping[str, NDArray[Any]]):
    """Each layer's present values, indexed [y, x]. They are read-only, and keep their values while held."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __getitem__(self, name: str) -> NDArray[Any]:
        with self._engine as handle:
            if name not in self:
                raise UnknownNameError(f"there is no layer {brief(name)}; {suggest(name, self)}")
            return self._engine.formulas.layer(handle, name)

    def __contains__(self, name: object) -> bool:
        return name in self._engine.scenario.layers

    def __iter__(self) -> Iterator[str]:
        return iter(self._engine.scenario.layers)

    def __len__(self) -> int:
        return len(self._engine.scenario.layers)

    def __repr__(self) -> str:
        return f"<Layers: {listed(self) or 'none'}>"
