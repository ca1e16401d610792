import numpy as np
import pandas as pd
import pytest

import ecosim
from ecosim.analysis import observe_tracks, with_steps

HOURS = np.arange(10_000)
STRAIGHT = with_steps(
    pd.DataFrame({"id": HOURS % 2, "time": HOURS // 2 * 3600, "x": HOURS // 2 * 500.0, "y": 0.0})
)


def test_collars_miss_fixes_and_misplace_the_others():
    seen = observe_tracks(STRAIGHT, seed=1, fix_rate=0.4, position_error="0.03 km")
    assert len(seen) == pytest.approx(4000, abs=150)
    errors = np.array([seen.x - seen.time / 3600 * 500, seen.y])
    np.testing.assert_allclose(np.cov(errors), 900 * np.eye(2), atol=60)
    steps = seen.dropna(subset="step_length")
    assert set(steps.duration) == {3600}  # though most gaps are longer now
    assert len(steps) == pytest.approx(1600, abs=130)
    assert steps.step_length.std() == pytest.approx(30 * 2**0.5, rel=0.06)


def test_the_seed_fixes_the_errors_in_any_order_of_the_rows():
    first, shuffled, other = (
        observe_tracks(tracks, seed=seed, fix_rate=0.9, position_error=5)
        for tracks, seed in ((STRAIGHT, 1), (STRAIGHT[::-1], 1), (STRAIGHT, 2))
    )
    assert first.equals(shuffled)
    assert not first.equals(other)


def test_a_perfect_collar_changes_nothing_and_a_dead_one_gives_no_fix():
    pd.testing.assert_frame_equal(observe_tracks(STRAIGHT, seed=1), STRAIGHT)
    assert observe_tracks(STRAIGHT, seed=1, fix_rate=0).empty
    with pytest.raises(ecosim.ScenarioError, match="fix_rate must be from 0 to 1"):
        observe_tracks(STRAIGHT, seed=1, fix_rate=90)
