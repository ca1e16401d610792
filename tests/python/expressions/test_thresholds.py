"""A value that is held in 32 bits meets a threshold as it does in NumPy, and as its author expects."""

import numpy as np
import pytest
from formula_tools import herd, write

SHARES = np.array([0.1, 0.3, 0.7, 0.9], np.float32)


@pytest.mark.parametrize("op", ["==", "!=", "<", "<=", ">", ">="])
@pytest.mark.parametrize("threshold", [0.1, 0.7, 1e300, 1e-300])
def test_a_column_equals_the_number_that_it_was_given(op, threshold):
    sim = herd(5, {"columns.share": {"dtype": "float32"}, "parameters.p": threshold, "series.p.sum": "p"})
    written = np.array([0, 0.1, 0.3, 0.7, 0.9])
    write(sim.animals, share=written, a=written)
    expected = eval(f"written {op} threshold"), eval(f"threshold {op} written")
    for name in ("share", "a"):
        for other in (threshold, "p"):
            np.testing.assert_array_equal(sim.evaluate(f"{name} {op} {other}"), expected[0])
            np.testing.assert_array_equal(sim.evaluate(f"{other} {op} {name}"), expected[1])


def test_so_it_does_in_lists_steps_and_neighbours():
    sim = herd(4, {"columns.share": {"dtype": "float32"}})
    write(sim.animals, share=SHARES)
    assert sim.evaluate("share in [0.1, 0.9]").tolist() == [1, 0, 0, 1]
    assert sim.evaluate("table(share, [0, 0.7, 0.9], [1, 2, 3])").tolist() == [1, 1, 2, 3]
    assert sim.evaluate("count_near(km, other.share >= 0.7)").tolist() == [2, 2, 1, 1]


def test_a_raster_is_compared_in_its_own_precision():
    cells = np.resize([0.1, 0.3, 0.7, 0.9], (100, 100))
    layers = {"single.source": cells.astype(np.float32), "double.source": cells}
    layers |= {f"{name}_high.value": f"{name} >= 0.7" for name in ("single", "double")}
    sim = herd(40, {"layers": layers, "world.elevation": cells})
    for name in ("single", "double"):
        np.testing.assert_array_equal(sim.layers[f"{name}_high"], cells >= 0.7)
    assert sim.evaluate("single in [0.1, 0.3, 0.7, 0.9] and double in [0.1, 0.3, 0.7, 0.9]").all()
    assert sim.evaluate("elevation in [0.1 * m, 0.3 * m, 0.7 * m, 0.9 * m]").all()
