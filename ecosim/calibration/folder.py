"""A calibration's folder: what was asked for, and for each batch its draws and the sweep that runs them."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from ecosim._base.claims import Claim
from ecosim._base.errors import FileError
from ecosim._base.version import __version__
from ecosim.calibration.inference import Evidence, Settings
from ecosim.calibration.outcomes import Outcomes
from ecosim.calibration.priors import Prior
from ecosim.calibration.proposals import Batch
from ecosim.sweeps import folder as sweep_folders
from ecosim.sweeps.contents import Contents
from ecosim.sweeps.manifest import changed_values

MANIFEST, REPORT, CHECK = "calibration.json", "report.html", "check"
FORMAT, FORMAT_VERSION = "ecosim-calibration", 1


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    try:
        yield json.loads(path.read_bytes())
    except FileError:
        raise
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise FileError(f"{path} is damaged: {error!r:.200}") from None


@dataclass(frozen=True)
class Folder:
    """Each call reads it afresh."""

    path: Path
    priors: dict[str, Prior]
    observed: dict[str, float]
    settings: Settings

    @classmethod
    def read(cls, path: Path) -> Self:
        with _reading(path / MANIFEST) as manifest:
            if manifest["format"] != FORMAT:
                raise FileError(f"{path / MANIFEST} is not the manifest of a calibration")
            if (version := manifest["format_version"]) != FORMAT_VERSION:
                raise FileError(
                    f"{path} has format version {version}, and this ecosim reads {FORMAT_VERSION};"
                    " upgrade ecosim"
                )
            priors = {key: Prior(**prior) for key, prior in manifest["priors"].items()}
            for prior in priors.values():
                prior.values(0.0)
            observed = {name: float(value) for name, value in manifest["observed"].items()}
            return cls(path, priors, observed, Settings(**manifest["settings"]))

    @classmethod
    def existing(cls, path: Path) -> Self | None:
        """None where a new calibration can go."""
        return cls.read(path) if sweep_folders.holds_results(path, MANIFEST, "calibration") else None

    def identity(self) -> dict[str, Any]:
        priors = {key: asdict(prior) for key, prior in self.priors.items()}
        return {"priors": priors, "observed": self.observed, "settings": asdict(self.settings)}

    def create(self) -> None:
        """Of shards that start together, the first one's manifest holds."""
        if not (self.path / MANIFEST).exists():
            versions = {"format": FORMAT, "format_version": FORMAT_VERSION, "ecosim_version": __version__}
            sweep_folders.write_if_first(self.path / MANIFEST, versions | self.identity())

    def differences(self, new: "Folder") -> list[str]:
        """In words. Its sweeps look after the scenario and the functions."""
        found = list(changed_values(self.identity(), new.identity()))
        return found or ["the priors were in another order"] * (list(self.priors) != list(new.priors))

    @property
    def rounds(self) -> list[str]:
        return [f"round-{number + 1}" for number in range(self.settings.rounds)]

    @property
    def stages(self) -> list[str]:
        """The rounds, and then the fresh runs from the posterior."""
        return self.rounds + [CHECK] * bool(self.settings.checks)

    def _draws(self, stage: str) -> Path:
        return self.path / f"{stage}.json"

    def has_batch(self, stage: str) -> bool:
        return self._draws(stage).exists()

    def batch(self, stage: str) -> Batch:
        with _reading(self._draws(stage)) as values:
            batch = Batch.from_json(values)
            count = (
                self.settings.checks if stage == CHECK else self.settings.batch_size(self.rounds.index(stage))
            )
            if batch.scores.shape != (count, len(self.priors)):
                raise ValueError(f"it should hold {count} draws")
            return batch

    def add_batch(self, stage: str, batch: Batch) -> None:
        """Kept, so that every shard, and every later version of NumPy, runs the same draws."""
        sweep_folders.write_if_first(self._draws(stage), batch.to_json())

    def outcomes(self, stage: str) -> Outcomes | None:
        """None if its sweep has not begun."""
        if not (self.path / stage / sweep_folders.MANIFEST).exists():
            return None
        return Outcomes.read(Contents.read(self.path / stage), list(self.observed))

    def evidence(self, outcomes: Mapping[str, Outcomes]) -> Evidence:
        """From the outcomes of its first rounds."""
        statistics = np.concatenate([one.statistics for one in outcomes.values()])
        observed = np.array(list(self.observed.values()))
        return Evidence(self.settings, observed, [self.batch(stage) for stage in outcomes], statistics)

    def own_files(self) -> list[Path]:
        """With the manifest last."""
        sweeps = [file for stage in self.stages for file in sweep_folders.own_files(self.path / stage)]
        return [*sweeps, *filter(os.path.lexists, map(self._draws, self.stages)), self.path / MANIFEST]

    def check_clearing(self, inputs: Iterable[Path] = ()) -> None:
        for stage in self.stages:
            if (self.path / stage).is_symlink():
                raise FileError(f"cannot discard {self.path / stage}: it is a symbolic link; move it away")
            sweep_folders.check_clearing(self.path / stage, inputs)
            for other in (self.path / stage).glob("[!.]*"):
                if other.name not in sweep_folders.NAMES:
                    raise FileError(
                        f"cannot discard {other.parent}: it also holds {other.name}; move that away"
                    )

    def clear(self) -> None:
        """Remove its own files and no others; the manifest last, so that this can be repeated."""
        self.check_clearing()
        with Claim(self.path):
            for stage in reversed(self.stages):
                sweep_folders.clear(self.path / stage)
                with suppress(OSError):
                    (self.path / stage).rmdir()
                self._draws(stage).unlink(missing_ok=True)
            with suppress(OSError):
                (self.path / sweep_folders.LOGS).rmdir()
            (self.path / REPORT).unlink(missing_ok=True)
            (self.path / MANIFEST).unlink()
