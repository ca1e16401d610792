import numpy as np

from ecosim.simulation.earlier_layout import EarlierLayout
from ecosim.storage.store import MemoryStore
from ecosim.tables import Column

BYTE = np.dtype(np.uint8)


def test_new_rows_take_the_columns_codes_and_axes_of_an_earlier_file():
    store = MemoryStore()
    store.declare(
        "events/cause", Column(BYTE, labels=("none", "age", "removed"), more_labels="names/causes"), 1
    )
    store.declare("counts/deaths", Column(BYTE, (2,)), 1)
    store.describe("counts", {"cause": ("age", "removed")})
    now = ("none", "drowning", "age", "removed", "cold")
    columns = {
        "events/cause": Column(BYTE, labels=now),
        "events/depth": Column(BYTE),
        "counts/deaths": Column(BYTE),
    }
    layout = EarlierLayout(store, columns, {"counts/deaths": {"cause": now[1:]}})
    batch = {"events/cause": [0, 2, 3, 5, 6], "events/depth": [0] * 5, "counts/deaths": [[0, 7, 9, 2]]}
    fitted = layout.fit({path: np.array(rows, BYTE) for path, rows in batch.items()}, ["culled", "shot"])
    assert {path: rows.tolist() for path, rows in fitted.items()} == {
        "events/cause": [0, 1, 2, 3, 4],
        "counts/deaths": [[7, 11]],
    }
