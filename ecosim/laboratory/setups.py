"""A set-up: where it starts from, the keys that were changed, and the seed. It can write itself out."""

import pprint
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief
from ecosim.scenarios import Scenario, ScenarioSource, presets
from ecosim.scenarios import scenario as load_scenario
from ecosim.scenarios.interventions import flatten
from ecosim.scenarios.overlays import nest
from ecosim.scenarios.species_templates import PRESETS
from ecosim.scenarios.toml_text import toml_key, toml_value

OWN = "your scenario"


@dataclass(frozen=True)
class Setup:
    """`scenario` is `base` with the `changes`, which have dotted keys."""

    name: str
    """That of a preset, or `OWN`."""
    base: Scenario
    scenario: Scenario
    seed: int
    changes: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, source: ScenarioSource, seed: int) -> Self:
        base = load_scenario(source)
        name = source if isinstance(source, str) and source in presets() else OWN
        return cls(name, base, base, 0).with_seed(seed)

    def with_seed(self, seed: Any) -> Self:
        return replace(self, seed=arguments.whole("seed", seed, high=2**64 - 1))

    def with_changes(self, more: Mapping[str, Any]) -> Self:
        """Raises if the scenario would not be valid."""
        if not isinstance(more, Mapping):
            raise ScenarioError(
                f'changes must be a dict such as {{"species.wolf.count": 50}}, not {brief(more)}'
            )
        new = flatten(nest(more))
        changes = {key: one for key, one in self.changes.items() if not _overlaps(key, new)} | new
        scenario = self.base.replace(changes)
        before, after = flatten(self.base.to_dict()), flatten(scenario.to_dict())
        kept = {
            key: value for key, value in changes.items() if key not in before or before[key] != after.get(key)
        }
        return replace(self, scenario=scenario, changes=kept)

    def summary(self) -> str:
        """One line that tells it from others."""
        changes = (f"{key} = {brief(value)}" for key, value in self.changes.items())
        return ", ".join((self.name, f"seed {self.seed}", *changes))

    def to_toml(self) -> str:
        """The changes to a preset, or else every key."""
        heading = f"# A seed is no key of a scenario. Run this with --seed {self.seed}.\n"
        short = self._from_preset()
        if not short or None in short.changes.values():  # TOML cannot unset a key
            return heading + self.scenario.to_toml()
        keys = {"base": short.name, **short.changes}
        lines = _toml_lines(
            {key: value for key, value in keys.items() if key != "interventions" or not value}
        )
        for intervention in keys.get("interventions", ()):
            lines += ["", "[[interventions]]", *_toml_lines(intervention)]
        return heading + "\n".join(lines) + "\n"

    def to_python(self) -> str:
        """A program that makes `scenario` and `sim`."""
        if short := self._from_preset():
            changes = f".replace({_python_dict(short.changes)})" if short.changes else ""
            made = f"ecosim.scenario({short.name!r}){changes}"
        else:
            made = f"ecosim.scenario({_python_dict(self.scenario.to_dict())})"
        return f"import ecosim\n\nscenario = {made}\nsim = ecosim.Simulation(scenario, seed={self.seed})\n"

    def _from_preset(self) -> Self | None:
        """The same set-up as changes to a preset. A user's scenario tells its preset by its description."""
        if self.name != OWN:
            return self
        wanted, line = (
            flatten(self.scenario.to_dict()),
            f"description = {toml_value(self.scenario.description)}",
        )
        for name in presets():
            if line in (PRESETS / f"{name}.toml").read_text(encoding="utf-8").splitlines():
                preset = self.of(name, self.seed)
                given = flatten(preset.base.to_dict())
                with suppress(ScenarioError), warnings.catch_warnings(action="ignore"):
                    short = preset.with_changes(
                        {key: wanted.get(key) for key in given | wanted if given.get(key) != wanted.get(key)}
                    )
                    return short if short.scenario == self.scenario else None
        return None


def _overlaps(key: str, others: Iterable[str]) -> bool:
    """Whether it lies within the table of another key, or another within its own."""
    return any(key.startswith(f"{other}.") or other.startswith(f"{key}.") for other in others)


def _toml_lines(values: Mapping[str, Any]) -> list[str]:
    return [f"{'.'.join(map(toml_key, key.split('.')))} = {toml_value(one)}" for key, one in values.items()]


def _python_dict(values: Mapping[str, Any]) -> str:
    lines = ["{"]
    for key, value in values.items():
        text = pprint.pformat(value, width=100, sort_dicts=False).replace("\n", "\n" + " " * (len(key) + 8))
        lines.append(f"    {key!r}: {text},")
    return "\n".join([*lines, "}"])
