"""The least memory that a simulation needs, so that one which cannot fit is refused before it is made."""

import numpy as np

from ecosim._base import machine
from ecosim.engine.genomes import genome_bytes
from ecosim.scenarios import Scenario, WildlifeScenario
from ecosim.terrain import Terrain

_BYTES_AN_ANIMAL, _BYTES_A_PLANT, _BYTES_A_PATCH, _BYTES_A_LAYER_CELL = 256, 48, 69, 8


def bytes_an_animal(scenario: Scenario, species: str) -> int:
    own = (np.dtype(column.dtype) for column in scenario.columns.values() if column.table == "animals")
    return _BYTES_AN_ANIMAL + genome_bytes(scenario, species) + sum(dtype.itemsize for dtype in own)


def _of_the_living(scenario: Scenario) -> dict[str, float]:
    needs = {
        f"species.{name}.count": bytes_an_animal(scenario, name) * float(species.founder_count())
        for name, species in scenario.species.items()
    }
    if scenario.model == "thesis":
        needs["food.bushes.count"] = _BYTES_A_PLANT * scenario.food.bushes.count
        needs["food.carrots.count"] = _BYTES_A_PLANT * scenario.food.carrots.count
    return needs


def _of_the_land(scenario: Scenario, terrain: Terrain) -> dict[str, float]:
    """Layers with a source have been read with the terrain, and so are not counted again."""
    cells = terrain.ground.size
    computed = sum(layer.source is None for layer in scenario.layers.values())
    needs = {"layers": float(_BYTES_A_LAYER_CELL * cells * computed)}
    for name, forage in scenario.forage.items() if isinstance(scenario, WildlifeScenario) else ():
        side = max(1, round(forage.patch_size / terrain.cell_size))
        needs[f"forage.{name}.patch_size"] = _BYTES_A_PATCH * cells / side**2
    return needs


def require_memory(scenario: Scenario, terrain: Terrain | None = None) -> None:
    """Without the terrain, this checks what can be known before it is built."""
    machine.require_memory(_of_the_living(scenario) | (_of_the_land(scenario, terrain) if terrain else {}))
