"""`manifest.json`: what a sweep is, written once, and what makes another sweep a different one."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from ecosim._base.errors import warn
from ecosim._base.version import __version__
from ecosim.scenarios.loader import names_files
from ecosim.scenarios.model import orders, validate
from ecosim.scenarios.overlays import overlay
from ecosim.storage.store import model_version
from ecosim.sweeps.fingerprint import METHOD, PYTHON, fingerprint, matches_method_2
from ecosim.sweeps.maps import drop_read_files, raster_identity
from ecosim.sweeps.plan import Plan
from ecosim.sweeps.start import Start

FORMAT, FORMAT_VERSION = "ecosim-sweep", 1

Manifest = dict[str, Any]


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _points(plan: Plan) -> str:
    """A hash of the design, in which 400 and 400.0 are the same, and a file counts by its contents."""
    design, columns = plan.design, []
    for key, values in design.values.items():
        if names_files(key):
            files = {name: raster_identity(design.anchored(key, name)) for name in set(map(str, values))}
            values = [files[value] if isinstance(value, str) else value for value in values]
        columns.append([int(value) if type(value) is float and value % 1 == 0 else value for value in values])
    return _hash([design.grid, columns])


def maps_digest(manifest: Manifest) -> str:
    """For the rows. The `id` leaves the maps out, since older folders of the same sweep have none."""
    return _hash(manifest.get("maps"))


def describe(start: Start, plan: Plan, functions: Mapping[str, Any]) -> Manifest:
    settings, version = plan.to_json(), model_version(start.scenario.model)
    identity = {"model_version": version, **start.identity(), **settings}
    identity |= {"design": {"keys": list(plan.design.values), "values": _points(plan)}}
    identity |= {"functions": sorted(functions)}
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "ecosim_version": __version__,
        "model_version": version,
        "id": _hash(identity),
        "identity": identity,
        "maps": start.maps(plan.design),
        "python": PYTHON,
        "fingerprint_method": METHOD,
        "functions": {name: fingerprint(function) for name, function in functions.items()},
        "scenario": start.scenario.model_dump(mode="json", exclude_none=True),
        "plan": settings,
    }


def changed_values(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from changed_values(old.get(name), new.get(name), f"{key}.{name}" if key else name)
    elif old != new:
        hashed = key == "design.values"
        yield "the design's values differ" if hashed else f"{key} was {old!r:.100} and is now {new!r:.100}"


def differences(old: Manifest, new: Manifest) -> list[str]:
    """In words, whatever could make the results of the two differ, but for the code of users' functions."""
    # Keys that were added since the sweep began count as having had their defaults.
    earlier = validate(old["scenario"])
    today = earlier.model_dump(mode="json", exclude_none=True, exclude={"description"})
    drop_read_files(today)
    identity = old["identity"] | {"scenario": overlay(today, old["identity"]["scenario"])}
    unsaid = {"independent_seeds": False}
    if found := list(changed_values(unsaid | identity, unsaid | new["identity"])):
        return found
    was, now = orders(earlier), orders(validate(new["scenario"]))
    return [f"the order of the {table} differs" for table in was if was[table] != now[table]]


def function_change(old: Manifest, functions: Mapping[str, Any]) -> str:
    """In words, which of the users' functions have changed, or may have; empty if none."""
    method, stored = old.get("fingerprint_method", 1), old["functions"]
    if stored and (old["python"] != PYTHON or method not in (2, METHOD)):
        beginning = "another version of ecosim" if old["python"] == PYTHON else f"Python {old['python']}"
        message = (
            f"this sweep began under {beginning}, so whether its functions"
            f" ({', '.join(stored)}) have changed since cannot be checked"
        )
        warn(message, RuntimeWarning)
        return ""
    same = {
        name: fingerprint(functions[name]) == code
        if method == METHOD
        else matches_method_2(functions[name], code)
        for name, code in stored.items()
    }
    if changed := [name for name in same if same[name] is False]:
        return f"another {' and '.join(changed)} function"
    if unknown := [name for name in same if same[name] is None]:
        return (
            f"what may be another {' and '.join(unknown)} function: it refers to parts of ecosim that have"
            " changed since the sweep began, so it cannot be checked"
        )
    return ""
