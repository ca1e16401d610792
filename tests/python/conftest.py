import gc
import os
import sys
from collections import Counter
from pathlib import Path

import pytest

import ecosim

os.environ["MPLBACKEND"] = "Agg"
gc.set_threshold(20_000)  # by default, the collector walks the many imported modules again and again


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Files of few tests are the slow ones. They go first, so that the workers end together."""
    if hasattr(config, "workerinput"):
        sizes = Counter(item.path for item in items)
        items.sort(key=lambda item: (sizes[item.path], item.path))


@pytest.fixture
def real_rasters():
    """A folder of rasters as GIS tools wrote them, which is no part of the repository."""
    folder = Path(os.environ.get("ECOSIM_TEST_RASTERS", Path(__file__).parents[3] / "shared" / "data"))
    if not (folder / "hugo_site.asc").exists():
        pytest.skip("no real rasters; set ECOSIM_TEST_RASTERS")
    return folder


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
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
