"""The site's form of docs/api.md, with whole docstrings."""

import inspect
import re
from typing import Any

from scripts import reference

_INTRODUCTION = """# Python API

Every name here is in the package `ecosim`, so `sweep` is `ecosim.sweep`.
Lengths are in metres and times in simulated seconds, unless they are given as
[quantities](scenarios.md#quantities). A name such as `run.plot` stands for what that attribute gives.
"""
_SECTION = re.compile(r"(?<=:\n)(?: {4}.*\n?)+")  # the indented lines under "Args:" and its like
_NAMES = re.compile(r"(?m)^ {4}([\w*][\w*, ]*):")


def _markdown(docstring: str) -> str:
    return _SECTION.sub(lambda section: _NAMES.sub(r"- `\1`:", section[0]), docstring)


def _entry(name: str, value: Any, owner: str = "") -> str:
    """A directive of Sphinx, which puts the name into the site's search."""
    if inspect.isclass(value):
        kind = "class"
    else:
        kind = "property" if reference.parameters(value) is None else "method" if owner else "function"
    text = _markdown(inspect.getdoc(value) or "")
    return f"````{{py:{kind}}} {owner}{reference.signature(name, value)}\n\n{text}\n````\n"


def api_page() -> str:
    objects = reference.public_objects()
    del objects["sim.view()"]  # it is listed as viewer.Viewer
    classes = {name: one for name, one in objects.items() if inspect.isclass(one) and reference.members(one)}
    lines = [_INTRODUCTION, "## Functions, errors and plain classes\n"]
    lines += [_entry(name, value) for name, value in objects.items() if name not in classes]
    for name, owner in classes.items():
        prefix = name.removesuffix("()")
        lines += [f"## `{name}`\n", _entry(prefix, owner)]
        lines += [_entry(own, member, f"{prefix}.") for own, member in reference.members(owner).items()]
    return "\n".join(lines)
