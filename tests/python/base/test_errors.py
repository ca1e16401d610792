"""The wording that messages share."""

import subprocess
import sys

import numpy as np
import pytest

from ecosim._base.errors import brief, figure, listed, suggest

KNOWN = [
    "agility",
    "fertility",
    "speed",
    "vision",
    "wolf",
    "deer",
    "bear",
    "rabbit",
    "bushes",
    "count",
    "dt",
    "thirst_rate",
    "hunger_rate",
    "fly",
    "NDVI",
]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("agilty", "agility"),
        ("sped", "speed"),
        ("spede", "speed"),
        ("vison", "vision"),
        ("wlof", "wolf"),
        ("dear", "deer"),
        ("td", "dt"),
        ("WOLF ", "wolf"),
        ("ndvi", "NDVI"),
        ("wolves", "wolf"),
        ("flies", "fly"),
        ("rabbits", "rabbit"),
        ("bush", "bushes"),
        ("Thirst rate", "thirst_rate"),
        ("thirst", "thirst_rate"),
        ("max_speed", "speed"),
    ],
)
def test_a_slip_gets_the_name_that_was_meant(typed, meant):
    assert suggest(typed, KNOWN) == f"did you mean '{meant}'?"


@pytest.mark.parametrize("typed", ["mortality", "stability", "birth_rate", "season", "hare", "colour", "", 3])
def test_another_word_gets_the_choices(typed):
    assert suggest(typed, KNOWN) == f"choose from {', '.join(KNOWN)}"


def test_a_list_says_how_many_it_leaves_out():
    assert listed("abc", 3) == "a, b, c"
    assert listed(range(2003), 3) == "0, 1, 2 and 2,000 more"
    assert suggest("wolf", [f"s{i}" for i in range(100)]).endswith("s59 and 40 more")


def test_a_value_is_echoed_briefly():
    endless = []
    endless.append(endless)
    assert [brief(value) for value in ("wolf", 2.5, [1, 2], -(10**5000))] == [
        "'wolf'",
        "2.5",
        "[1, 2]",
        "about -1e5000",
    ]
    for huge in ("x" * 10**6, [["y" * 1000] * 1000] * 1000, endless, dict.fromkeys(range(1000))):
        assert len(brief(huge)) < 210
        assert "..." in brief(huge)


def test_every_error_comes_back_from_a_dask_worker():
    """Dask has tblib pickle errors, which changes the whole process."""
    pytest.importorskip("tblib")
    program = """
import pickle, tblib.pickling_support, ecosim
tblib.pickling_support.install()
for kind in (k for k in vars(ecosim).values() if isinstance(k, type) and issubclass(k, Exception)):
    copy = pickle.loads(pickle.dumps(kind("why")))
    assert (type(copy), str(copy)) == (kind, "why")
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_figure_does_not_show_numpys_types():
    assert [figure(np.float64(number)) for number in (0, 1.5, 1e20)] == ["0", "1.5", "1e+20"]
