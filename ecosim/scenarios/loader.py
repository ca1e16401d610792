"""From a preset's name, a file or a dict to a checked scenario."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ecosim._base.errors import ScenarioError, brief, shortened, suggest, warn
from ecosim._base.limits import MOST_BASES
from ecosim._base.text_files import read_toml
from ecosim.scenarios.advice import warn_of_heavy_loads, warn_of_idle_changes
from ecosim.scenarios.bases import SCALE, merge, preset_scales, warn_of_dropped_scale
from ecosim.scenarios.driver_files import with_driver_files
from ecosim.scenarios.formulas import grid_giver
from ecosim.scenarios.founder_files import with_founder_files, without_old_calls
from ecosim.scenarios.founder_tables import with_founder_tables
from ecosim.scenarios.midway import check_settings_to_come
from ecosim.scenarios.model import Scenario, validate
from ecosim.scenarios.overlays import nest
from ecosim.scenarios.species_templates import PRESETS
from ecosim.scenarios.world import ArrayRaster

ScenarioSource = Scenario | str | os.PathLike[str] | Mapping[str, Any]
_FILE_KEY = re.compile(
    r"world\.(elevation|ground)|(layers|drivers)\.[^.]+\.source(\..+)?|species\.[^.]+\.(table|genome\.founders)"
)


def presets() -> list[str]:
    """The names of the built-in scenarios, which `scenario` and `Simulation` take."""
    return sorted(path.stem for path in PRESETS.glob("[!_]*.toml"))


def scenario(source: ScenarioSource) -> Scenario:
    """Load and check a scenario of either model.

    Args:
        source: The name of a preset, the path of a TOML file, or a dict with the same keys as such a file. A
            `Scenario` is returned as it is.

    Raises:
        ScenarioError: If a key is unknown or its value cannot be used. The message names the key.
    """
    if isinstance(source, Scenario):
        return source
    if not isinstance(source, str | os.PathLike | Mapping):
        raise ScenarioError(f"a scenario is a preset's name, a TOML file or a dict, not {brief(source)}")
    return _resolve(_read(source, Path.cwd(), (), 0))


def apply_changes(base: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """See `Scenario.replace`."""
    if not isinstance(changes, Mapping):
        raise ScenarioError(
            f'changes must be a dict such as {{"species.wolf.count": 50}}, not {brief(changes)}'
        )
    changed = _resolve(_source_of(base).under(_anchor(nest(changes), Path.cwd())))
    # An unchanged world is kept, not made anew, since it may be one that needs no raster files.
    return changed.model_copy(update={"world": base.world}) if changed.world == base.world else changed


@dataclass(frozen=True)
class _Source:
    """Some keys, and those that they build on."""

    base: dict[str, Any]
    own: dict[str, Any]
    chosen_scale: frozenset[str] = frozenset()
    """Those of world.size and world.cell_size that a user gave, in either, and not a preset."""

    def under(self, changes: dict[str, Any], *, by_user: bool = True) -> "_Source":
        """With more keys on top."""
        base = merge(self.base, self.own) if self.own else self.base
        world = changes.get("world")
        if not isinstance(world, dict):
            return _Source(base, changes, self.chosen_scale)
        warn_of_dropped_scale(base.get("world", {}), world, self.chosen_scale)
        return _Source(base, changes, self.chosen_scale | SCALE.intersection(world if by_user else ()))


def _chosen_scale(scenario: Scenario) -> frozenset[str]:
    """A scenario is its values alone, so one that some preset has counts as a preset's."""
    values = {name: getattr(scenario.world, name) for name in SCALE}
    return frozenset(name for name in SCALE if values[name] and (name, values[name]) not in preset_scales())


def _source_of(scenario: Scenario) -> _Source:
    return _Source(scenario.to_dict(), {}, _chosen_scale(scenario))


def _resolve(source: _Source) -> Scenario:
    values = with_founder_tables(with_driver_files(merge(source.base, source.own), source.own))
    resolved = validate(with_founder_files(values, source.own))
    _refuse_idle_window(resolved)
    check_settings_to_come(resolved)
    _warn_of_hidden_kinds(resolved)
    warn_of_heavy_loads(resolved)
    warn_of_idle_changes(resolved, source.own)
    return resolved


def _refuse_idle_window(scenario: Scenario) -> None:
    world = scenario.world
    for name in ("window", "resolution"):
        if getattr(world, name) and not world.imported and not grid_giver(world, scenario.layers):
            raise ScenarioError(f"world.{name}: applies to a raster, and world.elevation is not set")


def _warn_of_hidden_kinds(scenario: Scenario) -> None:
    if scenario.model != "thesis":
        return
    for name in ("bushes", "carrots", *(("bees",) if scenario.hives else ())):
        if name in scenario.species:
            warn(
                f"species.{name}: `spawn` and `kill` will take this name for the animals, and cannot reach"
                f" the real {name} by it; give the species another name"
            )


def _read(source: Any, folder: Path, within: tuple[Path, ...], depth: int) -> _Source:
    if depth > MOST_BASES:
        raise ScenarioError(f"base: a chain of bases can be {MOST_BASES} long at most")
    if isinstance(source, Scenario):
        return _source_of(source)
    by_user = True
    if not isinstance(source, Mapping):
        path = _locate(source, folder, "base: " if within else "")
        if path in within:
            raise ScenarioError(f"base: {path} builds on itself")
        source, folder, within = _read_file(path), path.parent, (*within, path)
        if not source:
            raise ScenarioError(f'{path} is empty; a scenario needs some keys, such as base = "dynamic"')
        by_user = folder != PRESETS
    own = _anchor(nest({name: value for name, value in source.items() if name != "base"}), folder)
    below = (
        _Source({}, {})
        if source.get("base") is None
        else _read(source["base"], folder, within or (folder,), depth + 1)
    )
    stacked = below.under(own, by_user=by_user)
    stacked.base.pop("description", None)
    return stacked


def _locate(source: Any, folder: Path, prefix: str) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise ScenarioError(f"{prefix}must be one preset's name or one TOML file, not {brief(source)}")
    if source in presets():
        return PRESETS / f"{source}.toml"
    path = _from(folder, source)
    try:
        if path.is_file():
            return path.resolve()
        raise ScenarioError(prefix + _why_missing(os.fspath(source), path))
    except OSError as error:
        raise ScenarioError(f"{prefix}{shortened(str(path))}: {error.strerror}") from None


def _why_missing(name: str, path: Path) -> str:
    if name and path.exists():
        return f"{path} is {'a folder' if path.is_dir() else 'a pipe or a device'}, not a scenario file"
    if Path(f"{path}.toml").is_file():
        return f"there is no scenario file {path}; did you mean '{name}.toml'?"
    if name and path.suffix:
        hint = f"; the preset is '{path.stem}', with no ending" if path.stem in presets() else ""
        return f"there is no scenario file {shortened(str(path), 400)}{hint}"
    return f"{brief(name)} is no preset and no file; {suggest(name, presets())}"


def _from(folder: Path, name: str | os.PathLike[str]) -> Path:
    return folder / os.path.expanduser(name)  # noqa: PTH111 (pathlib raises for "~old.toml")


def _read_file(path: Path) -> dict[str, Any]:
    """Presets are known to be UTF-8, which spares most programs the import of a decoder."""
    return tomllib.loads(path.read_text("utf-8")) if path.parent == PRESETS else read_toml(path)


def names_files(key: str) -> bool:
    """Whether a dotted key's value is a file's name, or a table of them."""
    return bool(_FILE_KEY.fullmatch(key))


def anchored(key: str, value: Any, folder: Path) -> Any:
    """A value with absolute paths, which outlast a change of working folder."""
    if isinstance(value, dict) and key.partition(".")[0] in ("world", "layers", "drivers", "species"):
        return type(value)({name: anchored(f"{key}.{name}", one, folder) for name, one in value.items()})
    is_path = isinstance(value, str | os.PathLike) and not str(value).startswith(ArrayRaster.PREFIX)
    return str(_from(folder, value)) if is_path and names_files(key) else value


def _anchor(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    return without_old_calls({name: anchored(name, value, folder) for name, value in values.items()})
