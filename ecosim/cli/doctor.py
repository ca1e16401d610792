"""`ecosim doctor`: what ecosim finds on this machine, and whether it computes and draws rightly there."""

import importlib.util
import platform
import sys
import tempfile
from collections.abc import Callable

import typer

import ecosim
from ecosim._base import machine
from ecosim.cli import self_checks
from ecosim.storage.store import model_version

_WRONG_RESULTS = (
    "error: this installation does not compute what ecosim computes elsewhere, so do not use its results."
    " The usual cause is the compiler or its options. Install ecosim again with CC=gcc, with CFLAGS and"
    " LDFLAGS unset, and with pip's --no-cache-dir."
)


def _say(name: str, finding: object) -> None:
    print(f"{name:<12} {finding}", flush=True)  # the next check may crash in a driver


def _egl_devices() -> str:
    from ecosim.render import devices

    try:
        return "; ".join(devices())
    except ecosim.RenderError as error:
        return f"none, so only rendering will not work: {error}"


def _misses(stepped: Callable[..., "ecosim.Simulation"], pinned: str) -> str:
    """Which ways of stepping miss a pinned digest; empty if none does."""
    ways = {(1, False), (1, machine.vector_path()), (self_checks.THREADS, machine.vector_path())}
    wrong = [
        f"{digest} with threads={threads} on the {'AVX2' if vector else 'plain'} path"
        for threads, vector in sorted(ways)
        if (digest := stepped(threads=threads, vector=vector).digest()) != pinned
    ]
    return f"not {pinned}, but {'; '.join(wrong)}" if wrong else ""


def _wrong_results() -> str:
    """Of the first model that has any."""
    if wrong := _misses(self_checks.stepped, self_checks.DIGESTS[model_version("thesis")]):
        return wrong
    wrong = _misses(self_checks.stepped_wildlife, self_checks.WILDLIFE_DIGESTS[model_version("wildlife")])
    return wrong and f"for wildlife {wrong}"


def _picture() -> str:
    from PIL import Image

    try:
        drawn = self_checks.picture()
    except ecosim.Error as error:
        return f"not drawn, which affects no numbers: {error}"
    if (share := self_checks.unlike_share(drawn)) <= self_checks.MOST_UNLIKE_SHARE:
        return "like the reference"
    with tempfile.NamedTemporaryFile(prefix="ecosim-doctor-", suffix=".png", delete=False) as file:
        Image.fromarray(drawn).save(file, format="png")
    return (
        f"WRONG: {share:.0%} of {file.name} is unlike {self_checks.REFERENCE}. This affects no numbers, but"
        " pictures and videos may be faulty. Set ECOSIM_EGL_DEVICE to another device, or update the driver."
    )


def doctor() -> None:
    """Report what ecosim finds on this machine, and check a known result and a known picture.

    The exit status is 1 if the result is wrong. A wrong or missing picture is only reported.
    """
    models = ", ".join(f"{name} model version {model_version(name)}" for name in ("thesis", "wildlife"))
    _say("ecosim", f"{ecosim.__version__} ({models})")
    _say("Python", platform.python_version())
    _say("threads", machine.default_threads())
    _say("vector path", "AVX2" if machine.vector_path() else "off; the plain path gives the same results")
    _say("memory", f"{machine.memory_limit() / 1e9:.1f} GB")
    for what, packages in (
        ("GIS rasters", ["rasterio"]),
        ("GIS vectors", ["rasterio", "pyogrio", "shapely"]),
    ):
        _say(what, "yes" if all(map(importlib.util.find_spec, packages)) else "no: pip install 'ecosim[gis]'")
    pinned, wrong = self_checks.DIGESTS[ecosim.model_version], _wrong_results()
    _say("results", f"WRONG: {wrong}" if wrong else f"right (digest {pinned})")
    _say("EGL devices", _egl_devices())
    _say("picture", _picture())
    if wrong:
        print(_WRONG_RESULTS, file=sys.stderr)
        raise typer.Exit(1)
