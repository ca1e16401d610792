"""Reading a recorded run."""

import importlib
from typing import TYPE_CHECKING, Any

# These bring pandas, which a run that nobody reads as tables, such as most in a sweep, need not wait for.
__all__ = [
    "bee_tables",
    "dataframes",
    "dated_tables",
    "frame",
    "genealogies",
    "genotypes",
    "highlights",
    "vcf_export",
]

if TYPE_CHECKING:
    from ecosim.runs import (
        bee_tables,
        dataframes,
        dated_tables,
        frame,
        genealogies,
        genotypes,
        highlights,
        vcf_export,
    )
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module(f"{__name__}.{name}")
