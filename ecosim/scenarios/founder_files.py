"""Brings the VCF file that a genome's `founders` names into the scenario, as the key `calls`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ecosim._base.errors import ScenarioError, warn
from ecosim._base.validation import checked
from ecosim.scenarios.fields import Several
from ecosim.scenarios.vcf_files import read_vcf

_NAMES: TypeAdapter[tuple[str, ...] | None] = TypeAdapter(Several[str] | None)


def _genomes(values: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The keys are not checked yet, so they may hold anything."""
    species = values.get("species")
    for name, keys in species.items() if isinstance(species, dict) else ():
        if isinstance(keys, dict) and isinstance(keys.get("genome"), dict):
            yield name, keys["genome"]


def _with_calls(values: dict[str, Any], calls: dict[str, str | None]) -> dict[str, Any]:
    species = values.get("species", {})
    changed = {
        name: species[name] | {"genome": species[name]["genome"] | {"calls": text}}
        for name, text in calls.items()
    }
    return values | {"species": species | changed} if calls else values


def without_old_calls(changes: dict[str, Any]) -> dict[str, Any]:
    """Changes that also unset what was read from a file, wherever they choose another file or part of it."""
    choosing = [name for name, keys in _genomes(changes) if keys.keys() & {"founders", "chromosome_names"}]
    return _with_calls(changes, {name: changes["species"][name]["genome"].get("calls") for name in choosing})


def _read(name: str, keys: dict[str, Any]) -> tuple[str, str]:
    chosen = keys.get("chromosome_names")
    names = None if chosen is None else checked(_NAMES, chosen, f"species.{name}.genome.chromosome_names:")
    try:
        return read_vcf(Path(keys["founders"]), names and list(dict.fromkeys(names)))
    except ScenarioError as error:
        raise ScenarioError(f"species.{name}.genome.founders: {error}") from None


def with_founder_files(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A scenario's keys, in which each genome with `founders` has its `calls`."""
    calls: dict[str, str | None] = {}
    written_out = {name for name, keys in _genomes(changes) if keys.get("calls")}
    for name, keys in _genomes(values):
        if not isinstance(path := keys.get("founders"), str):
            continue
        if keys.get("calls") is None:
            calls[name], left_out = _read(name, keys)
            if left_out:
                warn(f"species.{name}.genome.founders: some sites of {path} are left out: {left_out}")
        elif name in written_out and Path(path).is_file() and _read(name, keys)[0] != keys["calls"]:
            warn(f"species.{name}.genome: its `calls` are not those of {path}; remove them to read it")
    return _with_calls(values, calls)
