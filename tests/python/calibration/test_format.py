"""A folder of format version 1 must open for ever, with its posterior. Never write `format-1.zip` anew."""

import shutil
from pathlib import Path

import pytest

import ecosim


def test_a_folder_of_version_1_opens_whole(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    fit = ecosim.open(tmp_path)
    summary = fit.summary()
    assert fit.posterior.index.tolist() == [4, 5, 6, 8, 9, 16, 18, 22, 31, 38, 39]
    assert summary["mean"].to_dict() == pytest.approx({"parameters.death": 0.888725, "duration": 994.2543})
    assert summary["unit"].tolist() == ["", "ms"]
    assert (fit.counts()["complete"], fit.counts()["died out"], fit.seed) == (44, 6, 5)
    assert fit.predictive().iloc[0].tolist() == [40, 38, 35, 43, 4]
    assert fit.priors["duration"].support() == (900, 1100)
    assert fit.scenario.species["rabbit"].count == 100
