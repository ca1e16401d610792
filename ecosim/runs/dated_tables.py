"""What a wildlife run's tables gain: dates. Each function leaves a table as it is if `start` is None."""

import pandas as pd

from ecosim.expressions.dates import dates_after

_PEDIGREE_DATES = {"born": "birth_date", "died": "death_date"}


def by_date(table: pd.DataFrame, start: str | None) -> pd.DataFrame:
    """With dates in the place of an index of seconds."""
    if start is not None:
        table.index = pd.DatetimeIndex(dates_after(start, table.index), name="date")
    return table


def with_date(table: pd.DataFrame, start: str | None) -> pd.DataFrame:
    """With a column `date` after `time`."""
    if start is not None:
        table.insert(list(table.columns).index("time") + 1, "date", dates_after(start, table["time"]))
    return table


def with_life_dates(pedigree: pd.DataFrame, start: str | None) -> pd.DataFrame:
    """With the dates of birth and death after `died`."""
    if start is not None:
        after = list(pedigree.columns).index("died") + 1
        for place, (seconds, name) in enumerate(_PEDIGREE_DATES.items(), after):
            pedigree.insert(place, name, dates_after(start, pedigree[seconds]))
    return pedigree
