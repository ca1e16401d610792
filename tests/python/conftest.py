import os
from pathlib import Path

import pytest

os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture
def real_rasters():
    """A folder of rasters as GIS tools wrote them, which is no part of the repository."""
    folder = Path(os.environ.get("ECOSIM_TEST_RASTERS", Path(__file__).parents[3] / "shared" / "data"))
    if not (folder / "hugo_site.asc").exists():
        pytest.skip("no real rasters; set ECOSIM_TEST_RASTERS")
    return folder
