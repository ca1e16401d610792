"""An interactive picture of a simulation or a run, for notebooks."""

from ecosim._base.errors import Error

try:
    from ecosim.viewer.widget import Viewer
except ModuleNotFoundError as error:
    if error.name not in ("anywidget", "ipywidgets", "traitlets", "IPython"):
        raise
    raise Error("the viewer needs the extra `notebook`: pip install 'ecosim[notebook]'") from None

__all__ = ["Viewer"]
