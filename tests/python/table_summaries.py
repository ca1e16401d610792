"""What the tests of stored files compare."""

import numpy as np
import pandas as pd


def summary(table):
    """For each column, a sum that also depends on the order of the rows, or the count of each label."""
    found = {}
    for name, values in table.reset_index(drop=table.index.name is None).items():
        if pd.api.types.is_numeric_dtype(values):
            found[str(name)] = float((values.astype(float) * np.arange(1, len(values) + 1)).sum())
        else:
            found |= {
                f"{name}={label}": count
                for label, count in values.dropna().map(str).value_counts().items()
                if count
            }
    return found
