"""`ecosim doctor`: what ecosim finds on this machine."""

import importlib.util
import platform

import ecosim
from ecosim._base import machine


def _egl_devices() -> str:
    from ecosim.render import devices

    try:
        return "; ".join(devices())
    except ecosim.RenderError as error:
        return f"none, so only rendering will not work: {error}"


def doctor() -> None:
    """Report what ecosim finds on this machine."""
    gis = importlib.util.find_spec("rasterio")
    findings = {
        "ecosim": f"{ecosim.__version__} (model version {ecosim.model_version})",
        "Python": platform.python_version(),
        "threads": machine.default_threads(),
        "vector path": "AVX2" if machine.vector_path() else "off; the plain path gives the same results",
        "memory": f"{machine.memory_limit() / 1e9:.1f} GB",
        "EGL devices": _egl_devices(),
        "GIS rasters": "yes" if gis else "no: pip install 'ecosim[gis]'",
    }
    for name, finding in findings.items():
        print(f"{name:<12} {finding}")
