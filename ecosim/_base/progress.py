"""One progress bar for terminals and notebooks."""

import sys
from typing import Any


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def is_watched() -> bool:
    """Whether output goes to a terminal or a notebook, and not to a log."""
    return _in_notebook() or sys.stderr.isatty()


def progress_bar(total: float, *, label: str, unit: str, show: bool | None = None, scale: float = 1) -> Any:
    """Return a tqdm bar. With `show=None` it appears in a terminal or a notebook, but not in a log."""
    from tqdm import tqdm

    if show is None:
        show = is_watched()
    return tqdm(
        total=total,
        desc=label,
        unit=unit,
        unit_scale=scale != 1 and scale,
        disable=not show,
        file=sys.stdout if _in_notebook() else sys.stderr,  # notebooks paint stderr red
        bar_format="{l_bar}{bar}| {n:.0f}/{total:.0f} {unit} [{elapsed}<{remaining}{postfix}]",
    )
