"""Bees count as a species in tracks and on maps."""

import pytest

import ecosim
from ecosim import analysis


@pytest.fixture(scope="module")
def mixed():
    return ecosim.Simulation("pollination", seed=1).run(seconds=10, record=ecosim.Record(frames=5))


def test_tracks_of_bees_are_their_places_in_the_frames(mixed):
    tracks, last = analysis.tracks_of(mixed, species="bees"), mixed.frame(index=-1).bees.to_pandas()
    columns = ["id", "x", "y"]
    assert (
        tracks.query("time == 10")[columns].values.tolist() == last.sort_values("id")[columns].values.tolist()
    )
    assert set(tracks["species"]) == {"bees"}
    one = int(last["id"].iloc[0])
    assert analysis.tracks_of(mixed, ids=one)["x"].tolist() == tracks.query(f"id == {one}")["x"].tolist()
    assert "bees" not in set(analysis.tracks_of(mixed)["species"])
    assert analysis.use_map(mixed, species="bees").attrs["fixes"] == len(tracks)
    with pytest.raises(ecosim.ScenarioError, match="ask for them alone"):
        analysis.tracks_of(mixed, species=["bees", "rabbit"])


def test_maps_show_bees_but_do_not_add_them_to_the_animals(mixed):
    dots = {line.get_label(): line for line in mixed.plot.map().lines}
    assert dots["bees"].get_xdata().tolist() == mixed.frame(index=-1).bees["x"].tolist()
    frames = [mixed.frame(index=index) for index in range(3)]
    for species, table in (("bees", "bees"), (None, "animals")):
        density = mixed.plot.heatmap(species=species, cell=300).collections[0].get_array().item()
        assert 9 * density == pytest.approx(sum(len(getattr(frame, table)) for frame in frames) / 3)


@pytest.mark.parametrize("kind", ["tracks", "use", "heatmap", "home_ranges"])
def test_a_world_with_only_bees_needs_no_species_named(kind):
    run = ecosim.Simulation("meadow", seed=1).run(seconds=6, record=ecosim.Record(frames=1))
    assert getattr(run.plot, kind)().get_title("left").startswith("bees")
