"""The plots of inbreeding and of genotypes draw the numbers of their analyses."""

import numpy as np
import pytest
from with_genomes import pen, run_of

from ecosim import analysis
from ecosim.plots.axes import new_axes


@pytest.fixture(scope="module")
def run():
    return run_of(pen({"chromosomes": [1] * 10, "neutral.loci": 200}, count=25), genotypes=10)


def drawn(plot, *arguments):
    return [list(line.get_ydata()) for line in plot(*arguments, ax=new_axes()).lines]


def test_inbreeding_is_the_mean_over_the_living(run):
    (means,) = drawn(run.plot.inbreeding)
    assert means[0] == 0 < means[-1]
    assert means[-1] == pytest.approx(analysis.inbreeding(run)[analysis.alive_at(run, 60).index].mean())


def test_the_plots_of_genotypes_draw_their_tables(run):
    table, halves = analysis.heterozygosity(run), {"west": [0, 0, 6, 12], "east": [6, 0, 12, 12]}
    assert drawn(run.plot.heterozygosity) == [list(table["observed"]), list(table["expected"])]
    np.testing.assert_array_equal(drawn(run.plot.fst, halves), analysis.fst(run, regions=halves).T)
    assert drawn(run.plot.isolation_by_distance)[1] == list(analysis.isolation_by_distance(run)["kinship"])


def test_the_fitted_curve_goes_through_the_loss_of_heterozygosity(run):
    kept, fitted = drawn(run.plot.effective_size)
    assert kept[0] - kept[-1] > 0.08
    assert fitted == pytest.approx(kept, abs=0.03)
