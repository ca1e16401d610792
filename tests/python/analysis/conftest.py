import matplotlib
import pytest
from matplotlib import pyplot

import ecosim

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="session")
def forest(tmp_path_factory):
    """A run file with births, kills and all four species."""
    path = tmp_path_factory.mktemp("analysis") / "forest.h5"
    with ecosim.Simulation("forest", seed=1).run(seconds=300, out=path, progress=False) as run:
        yield run


@pytest.fixture(scope="session")
def grid(tmp_path_factory):
    """A sweep of 3 × 2 points and 3 replicates."""
    return ecosim.sweep(
        ecosim.scenario("testing-ground").replace({"species.rabbit.count": 20}),
        {"species.wolf.count": [0, 1, 3], "species.wolf.pause": [1, 5]},
        replicates=3,
        seed=1,
        seconds=250,
        measure=lambda run: {"kills": run.deaths.iloc[-1]["rabbit", "predation"]},
        out=tmp_path_factory.mktemp("analysis") / "grid",
        workers=0,
    )
