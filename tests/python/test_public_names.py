"""What has been released keeps working. released.json may gain entries, and never loses one."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import ecosim
from ecosim.scenarios.reference import keys
from scripts import reference

RELEASED = Path(__file__).with_name("released.json")
# Released defaults that are spelt otherwise now, and mean the same for the thesis model. Each needs a test of
# that: see test_the_default_speed_... in render/test_video.py and viewer/test_viewer.py.
RESPELT = {
    "argument render.save_images(speed=1)": "argument render.save_images(speed='auto')",
    "argument render.save_video(speed=1)": "argument render.save_video(speed='auto')",
    "argument sim.view()(speed=1)": "argument sim.view()(speed=None)",
    "argument viewer.Viewer(speed=1)": "argument viewer.Viewer(speed=None)",
}


def public_names():
    for name, value in reference.public_objects().items():
        yield name, value
        if inspect.isclass(value):
            yield from ((f"{name}.{member}", item) for member, item in reference.members(value).items())


def promises():
    """A line for each name, argument, command, flag, scenario key and preset."""
    for name, value in public_names():
        yield f"name {name}"
        for place, parameter in enumerate(reference.parameters(value) or ()):
            position = (
                "" if parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD) else f" at {place}"
            )
            yield f"argument {name}({parameter}){position}"
    for name, command in reference.commands().items():
        yield f"command {name}"
        yield from (f"flag {name} {flag}" for p in command.params for flag in p.opts if flag.startswith("-"))
    yield from (f"key {key}" for key in keys() | keys("wildlife"))
    yield from (f"preset {name}" for name in ecosim.presets())


def test_everything_released_is_still_there():
    released = {RESPELT.get(line, line) for line in json.loads(RELEASED.read_text())}
    assert released - set(promises()) == set()


def test_everything_public_is_listed():
    assert set(promises()) - set(json.loads(RELEASED.read_text())) == set(), f"add these to {RELEASED.name}"


def test_every_public_name_has_a_docstring():
    assert [name for name, value in public_names() if not inspect.getdoc(value)] == []


def test_the_documented_packages_load_on_first_use():
    program = """
import sys, ecosim
names = ("analysis", "plots", "rays", "render")
assert not any(f"ecosim.{name}" in sys.modules for name in names)
assert all(getattr(ecosim, name).__name__ == f"ecosim.{name}" for name in names)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
