"""Colour bars and legends keep to their maps, in any layout."""

import itertools
import pickle

import pytest
from matplotlib.figure import Figure

BELOW = {"drape": "elevation", "supersample": 1, "shadows": False}


def boxes_of(ax, bar):
    legends = ax.findobj(lambda one: one.get_gid() == "cover")
    return [one.get_tightbbox() for one in (*legends, ax.get_legend(), bar) if one]


def assert_apart_and_within(figure, boxes):
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)


@pytest.mark.parametrize("layout", ["constrained", "compressed", "tight", None])
@pytest.mark.parametrize("size", [(8, 9), (11, 6)])
def test_a_colour_bar_is_next_to_its_map_and_as_tall(forest, layout, size):
    figure = Figure(figsize=size, layout=layout)
    (_, above), (_, ax) = figure.subplots(2, 2)
    forest.plot.populations(ax=above)  # its legend widens the margin of the map's column
    figure.sca(above)
    bar = forest.plot.heatmap("kills", cell=20, ax=ax).collections[0].colorbar.ax
    figure.draw_without_rendering()
    assert figure.gca() is above
    assert bar is figure.axes[-1]
    assert 0 < bar.bbox.x0 - ax.bbox.x1 < 0.2 * figure.dpi
    assert bar.bbox.intervaly == pytest.approx(ax.bbox.intervaly)
    assert_apart_and_within(figure, [ax.bbox, *boxes_of(ax, bar)])


def test_the_legend_of_a_second_map_clears_the_colour_bar(forest):
    figure = Figure(figsize=(6, 6), layout="constrained")
    ax = forest.plot.map(ax=forest.plot.heatmap(cell=20, ax=figure.subplots()))
    figure.draw_without_rendering()
    assert_apart_and_within(figure, [ax.bbox, *boxes_of(ax, figure.axes[1])])
    ax.collections[0].colorbar.remove()
    figure.draw_without_rendering()
    assert figure.axes == [ax]


def test_a_colour_bar_can_be_pickled_and_moved(forest):
    figure = pickle.loads(pickle.dumps(forest.plot.heatmap(cell=20, ax=Figure().subplots()).figure))
    figure.axes[1].set_position(place := (0.02, 0.1, 0.03, 0.5))
    figure.draw_without_rendering()
    assert figure.axes[1].get_position().bounds == pytest.approx(place)


@pytest.mark.parametrize("layout", ["constrained", None])
def test_the_lettering_of_a_small_scene_hides_neither_the_land_nor_itself(forest, layout):
    figure = Figure(figsize=(1.9, 3.5), layout=layout)
    ax = forest.plot.scene(style=BELOW, size=(120, 80), ax=figure.subplots())
    figure.draw_without_rendering()
    (marks,) = (one for one in ax.artists if one.findobj(lambda part: part.get_gid() == "scale"))
    bar = figure.axes[1]
    assert_apart_and_within(figure, [ax.bbox, marks.get_window_extent(), *boxes_of(ax, bar)])
    ticks = [label.get_window_extent() for label in bar.get_xticklabels()]
    assert not any(one.overlaps(other) for one, other in itertools.pairwise(ticks))

    legend = ax.get_legend()
    legend.set(loc="lower left", bbox_to_anchor=(0, 1))
    assert legend.get_window_extent().y0 >= ax.bbox.y1
    legend.remove()
    assert ax.get_legend() is None
