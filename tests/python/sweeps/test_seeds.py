"""Seeds that the points share, and seeds of their own."""

import hashlib
import json

import pytest
from sweep_tools import small_sweep

import ecosim

SAME_TWICE = [{"species.wolf.count": 2}] * 2


def test_points_share_their_seeds_unless_asked_not_to():
    shared = small_sweep(SAME_TWICE, seconds=2).to_pandas()
    own = small_sweep(SAME_TWICE, seconds=2, independent_seeds=True).to_pandas()
    assert (shared.digest.nunique(), own.digest.nunique()) == (2, 4)
    assert own.seed[2] == int.from_bytes(hashlib.sha256(b"5,1,0").digest()[:6], "big")


def test_independent_seeds_are_those_that_the_runs_had(tmp_path):
    small_sweep(seconds=2, independent_seeds=True, out=tmp_path, measure=lambda run: {"had": run.seed})
    results = ecosim.open(tmp_path)
    table, labelled = results.to_pandas(), results.to_xarray()
    assert table.seed.tolist() == table.had.tolist() == [row["seed"] for row in results.contents.rows()]
    assert (labelled.seed == labelled.had).all()
    assert results.repeat(4, 1).seed == table.seed[9]


def test_a_folder_keeps_its_kind_of_seeds(tmp_path):
    small_sweep(None, seconds=1, out=tmp_path)
    assert "independent_seeds" not in json.loads((tmp_path / "manifest.json").read_text())["identity"]
    with pytest.raises(ecosim.OutputExistsError, match="independent_seeds was False and is now True"):
        small_sweep(None, seconds=1, out=tmp_path, independent_seeds=True)
