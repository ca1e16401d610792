import pytest
from sweep_tools import SMALL, assert_same, small_sweep

import ecosim
from ecosim.analysis.points import chosen_points
from ecosim.cli import main
from ecosim.sweeps.design import make_design


def test_an_axis_of_quantities_is_one_of_numbers(tmp_path):
    words = {"rules.idle_time": ["700 ms", "1 min"], "rules.shortest_leg": ["50 cm", "2 m"]}
    results = small_sweep(words, duration="0.05 min", out=tmp_path)
    assert results.design.to_numpy().tolist() == [[0.7, 0.5], [0.7, 2], [60, 0.5], [60, 2]]
    assert (results.counts()["complete"], results.seconds) == (8, 3)
    assert ecosim.open(tmp_path).simulation(2).scenario.rules.shortest_leg == 0.5
    for where in (("1 min", "0.5 m"), (60, 0.5)):
        assert list(chosen_points(results.design, dict(zip(words, where, strict=True))).index) == [2]
    assert_same(small_sweep(words | {"rules.idle_time": [0.7, 60]}, seconds=3, out=tmp_path), results)


def test_an_interval_of_a_process_is_swept_as_a_number():
    scenario = SMALL.replace({"processes.fed": {"set": {"hunger": 0}}})
    results = small_sweep({"processes.fed.every": ["1 s", "1 min"]}, scenario, seconds=1)
    assert results.design["processes.fed.every"].tolist() == [1, 60]
    assert results.simulation(1).scenario.processes["fed"].every == "60 s"


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"duration": [60, "1 min"]}, "has 60 twice"),
        ({"rules.shortest_leg": [1, 2]}, "rules.shortest_leg: needs its unit"),
        ([{"duration": "1 s"}, {"duration": "1 m"}], "point 1 .*duration: must be a time"),
    ],
)
def test_a_bad_quantity_in_a_design_is_refused(design, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        make_design(design, SMALL)


def test_quantities_in_a_csv_file_follow_its_decimal_mark(tmp_path):
    (path := tmp_path / "design.csv").write_text("duration;dt\n1,5 min;100 ms\n2h;0,05\n")
    assert make_design(path, SMALL).values == {"duration": [90, 7200], "dt": [0.1, 0.05]}
    path.write_text("duration;dt\n1.500 s;0,05\n")
    with pytest.raises(ecosim.ScenarioError, match=r"line 2: duration: .* two ways"):
        make_design(path, SMALL)


def test_a_sweep_file_takes_quantities(tmp_path):
    (path := tmp_path / "s.toml").write_text(
        'scenario = "testing-ground"\nduration = "0.1 min"\n'
        'record = { counts = "500 ms", genes = "0 s" }\ngrid = { dt = ["50 ms", "0.1 s"] }'
    )
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["sweep", str(path), "--workers", "0", "--max-wall", "1h"])
    results = ecosim.open(tmp_path / "s-results")
    assert (results.seconds, results.record.counts, results.record.genes) == (6, 0.5, None)
    assert results.counts()["complete"] == 2
