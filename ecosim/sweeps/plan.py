"""Which runs a sweep consists of."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Self

from ecosim.storage.record import Record, stored_fields
from ecosim.sweeps.design import Design


def derived_seed(*parts: int | str) -> int:
    """48 bits, which a spreadsheet or R holds exactly."""
    digest = hashlib.sha256(",".join(map(str, parts)).encode()).digest()
    return int.from_bytes(digest[:6], "big")


@dataclass(frozen=True)
class Plan:
    """Runs are numbered point by point, so that those in progress share a map."""

    design: Design
    replicates: int
    seed: int
    seconds: float | None
    record: Record
    stop_every: float | None
    keep_runs: bool
    independent_seeds: bool = False

    def __len__(self) -> int:
        return len(self.design) * self.replicates

    def seed_of(self, point: int, replicate: int) -> int:
        if self.independent_seeds:
            return derived_seed(self.seed, point, replicate)
        return derived_seed(self.seed, replicate)

    def run_file(self, number: int) -> str:
        return "runs/point-{}-replicate-{}.h5".format(*divmod(number, self.replicates))

    def to_json(self) -> dict[str, Any]:
        design = {"grid": self.design.grid, "values": self.design.values, "folder": self.design.folder}
        record = json.loads(json.dumps(stored_fields(self.record), default=lambda value: value.item()))
        values = vars(self) | {"design": design, "record": record}
        if not self.independent_seeds:  # so that a folder of the first release keeps its `id`
            values.pop("independent_seeds", None)
        return values

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {"design": Design(**values["design"]), "record": Record(**values["record"])}
        return cls(**values | parts)
