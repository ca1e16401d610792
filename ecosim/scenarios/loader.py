"""From a preset's name, a file or a dict to a checked scenario."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ecosim._base.errors import ScenarioError, suggest
from ecosim._base.text_files import read_toml
from ecosim.scenarios.advice import warn_of_idle_changes
from ecosim.scenarios.midway import check_settings_to_come
from ecosim.scenarios.model import Scenario, validate
from ecosim.scenarios.overlays import PRESETS, merge, nest
from ecosim.scenarios.world import ArrayRaster

ScenarioSource = Scenario | str | os.PathLike[str] | Mapping[str, Any]


def presets() -> list[str]:
    """The names of the built-in scenarios."""
    return sorted(path.stem for path in PRESETS.glob("[!_]*.toml"))


def scenario(source: ScenarioSource) -> Scenario:
    """Make a scenario from a preset's name, the path of a TOML file, or a dict of the same shape."""
    if isinstance(source, Scenario):
        return source
    if not isinstance(source, str | os.PathLike | Mapping):
        raise ScenarioError(f"a scenario is a preset's name, a TOML file or a dict, not {source!r}")
    return _resolve(*_read(source, Path.cwd(), ()))


def apply_changes(base: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """See `Scenario.replace`."""
    if not isinstance(changes, Mapping):
        raise ScenarioError(f'changes must be a dict such as {{"species.wolf.count": 50}}, not {changes!r}')
    changed = _resolve(base.to_dict(), _anchor(nest(changes), Path.cwd()))
    # An unchanged world stays the same object, since it may be one that needs no raster files.
    return changed.model_copy(update={"world": base.world}) if changed.world == base.world else changed


def _resolve(base: dict[str, Any], changes: dict[str, Any]) -> Scenario:
    resolved = validate(merge(base, changes))
    check_settings_to_come(resolved)
    warn_of_idle_changes(resolved, changes)
    return resolved


def _read(source: Any, folder: Path, within: tuple[Path, ...]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return what a source builds on, and its own keys."""
    if isinstance(source, Scenario):
        return source.to_dict(), {}
    if not isinstance(source, Mapping):
        path = _locate(source, folder, "base: " if within else "")
        if path in within:
            raise ScenarioError(f"base: {path} builds on itself")
        source, folder, within = _read_file(path), path.parent, (*within, path)
        if not source:
            raise ScenarioError(f'{path} is empty; a scenario needs some keys, such as base = "dynamic"')
    own = _anchor(nest({name: value for name, value in source.items() if name != "base"}), folder)
    if source.get("base") is None:
        return {}, own
    base = merge(*_read(source["base"], folder, within or (folder,)))
    base.pop("description", None)
    return base, own


def _locate(source: Any, folder: Path, prefix: str) -> Path:
    if isinstance(source, str) and source in presets():
        return PRESETS / f"{source}.toml"
    path = folder / Path(str(source)).expanduser()
    if path.is_file():
        return path.resolve()
    if path.suffix:
        raise ScenarioError(f"{prefix}there is no scenario file {path}")
    raise ScenarioError(f"{prefix}'{source}' is no preset and no file; {suggest(source, presets())}")


def _read_file(path: Path) -> dict[str, Any]:
    """Presets are known to be UTF-8, which spares most programs the import of a decoder."""
    return tomllib.loads(path.read_text("utf-8")) if path.parent == PRESETS else read_toml(path)


def _anchor(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Make raster paths absolute, so that they outlast a change of working folder."""
    world = values.get("world")
    for name in ("elevation", "ground") if isinstance(world, dict) else ():
        source = values["world"].get(name)
        if isinstance(source, str | os.PathLike) and not str(source).startswith(ArrayRaster.PREFIX):
            values["world"][name] = str(folder / Path(source).expanduser())
    return values
