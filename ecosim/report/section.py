"""A part of a report."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Section:
    heading: str
    plots: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """By caption; each takes `ax=`."""
    note: str = ""
    table: pd.DataFrame | None = None
