import pytest

import ecosim
from ecosim.calibration.fit_file import read_fit_file

START = 'scenario = "testing-ground"\npriors.dt = { distribution = "uniform", low = 0.1, high = 0.2 }\n'
OBSERVED = "observed.wolf.mean = 23.3\n"
YEARLY = '[census]\nspecies = ["wolf"]\nfirst = 2001-02-01\nlast = 2004-02-01\nevery = "1 year"\n'


def read(text, folder):
    (folder / "fit.toml").write_text(text)
    return read_fit_file(folder / "fit.toml").arguments


def test_a_census_without_counts_is_the_measure_and_includes_its_last_date(tmp_path):
    found = read(START + OBSERVED + YEARLY, tmp_path)
    assert repr(found["measure"]) == "<Census of wolf at 4 times: mean, sd, autocorrelation>"
    assert (found["observed"], found["out"]) == ({"wolf": {"mean": 23.3}}, tmp_path / "fit-results")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (START, r"give \[observed\], or a \[census\]"),
        ('scenario = "forest"\n' + OBSERVED, "priors: is required"),
        (START + OBSERVED + "rnus = 5", "did you mean 'runs'"),
        (START + OBSERVED + 'measure = "a.py:b"\n' + YEARLY, "not both"),
        (START + OBSERVED + YEARLY + 'day = "02-01"', "census: give either file"),
        (START + OBSERVED + YEARLY + "noice = 1", "census.noice: unknown key"),
        (START + OBSERVED + YEARLY.replace("2004", "1990"), "from first to last"),
        (START + '[census]\nspecies = ["wolf"]\nfile = "none.csv"', "census: there is no file"),
        (START.replace("high", "hihg") + OBSERVED, "prior of dt: a uniform prior has no 'hihg'"),
    ],
)
def test_a_bad_file_is_refused_by_its_key(text, words, tmp_path):
    with pytest.raises(ecosim.ScenarioError, match=f"fit.toml: .*{words}"):
        read(text, tmp_path)
