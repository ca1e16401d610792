import pytest
from checkout import ROOT

from scripts import red_deer


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_the_fitted_deer_walks_like_the_real_one_and_needs_a_home_to_stay(real_rasters):
    world, fits, tracks = red_deer.study(real_rasters, replicates=8)
    real, free, homing = (red_deer.statistics(table, world).median() for table in tracks.values())
    assert [len(table) for table in tracks.values()] == [826, 8 * 826, 8 * 826]
    assert tracks["Real"]["step_length"].count() == tracks["Forest"]["step_length"].count() / 8 == 791
    assert real[["Mean step, m", "Median step, m", "Fixes in forest, %"]].round().tolist() == [365, 174, 32]
    assert homing["Mean step, m"] == pytest.approx(365, rel=0.1)
    assert real["95 % polygon, km²"] < homing["95 % polygon, km²"] < free["95 % polygon, km²"] / 1.5
    page = (ROOT / "docs" / "movement.md").read_text()
    assert f"{fits['Forest and home'].estimates.loc[red_deer.FOREST, 'estimate']:.2f} * (cover" in page
