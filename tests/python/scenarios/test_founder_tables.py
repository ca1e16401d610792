"""A wild species' `table` of founders, as rows, a CSV file or a DataFrame."""

import pandas as pd
import pytest

import ecosim

YEAR = 365.25 * 86400

ROWS = [
    {"x": 100.5, "y": 200, "age": "3 years", "sex": "female", "group": "a"},
    {"age": "1.5 years", "sex": "male", "group": "a"},
    {"x": 900, "y": 50, "sex": "male"},
]


def with_table(table):
    return ecosim.scenario("island").replace({"species.wolf.count": 0, "species.wolf.table": table})


def test_a_table_gives_each_founder_what_it_lists_and_draws_the_rest():
    wolves = ecosim.Simulation(with_table(ROWS), seed=1).animals.to_pandas().query("species == 'wolf'")
    assert wolves[["x", "y", "group_size"]].to_numpy().tolist() == [
        [100.5, 200, 2],
        [100.5, 200, 2],
        [900, 50, 1],
    ]
    assert list(wolves["sex"]) == ["female", "male", "male"]
    assert list(wolves["age"][:2] / 86400) == [1096, 548]
    assert YEAR <= wolves["age"].iloc[2] <= 5 * YEAR


@pytest.mark.parametrize(
    "text",
    [
        "x,y,age,sex,group\n100.5,200,3 years,female,a\n,,1.5 years,male,a\n900,50,,male,\n",
        "\ufeffX;Y;Age (years);Sex;Group\r\n100,5;200;3;F;a\r\nNA;NA;1,5;M;a\r\n900;50;NA;m;NA\r\n",
        '"x" "y" "age_years" "sex" "group"\n"1" 100.5 200 3 "F" "a"\n'
        '"2" NA NA 1.5 "M" "a"\n"3" 900 50 NA "M" NA\n',
    ],
)
def test_a_file_beside_the_scenario_gives_the_same_table(tmp_path, text):
    (tmp_path / "wolves.csv").write_text(text, encoding="utf-8", newline="")
    (tmp_path / "s.toml").write_text('base = "island"\nspecies.wolf = { count = 0, table = "wolves.csv" }')
    assert ecosim.scenario(tmp_path / "s.toml").species == with_table(ROWS).species


def test_a_dataframe_gives_the_same_table():
    assert with_table(pd.DataFrame(ROWS)) == with_table(ROWS)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("age,sex\n3,F\n", "line 2: the age 3 needs its unit"),
        ("age_years,sex\n3,F\n2,unknown\n", "line 3: sex"),
        ("x,y\n1,2,3\n", "line 2: it has 3 cells"),
        ("east,north\n1,2\n", "none of the columns"),
        ("x,y,group\n1,2,a\n3,4,a\n", "stand on one spot"),
        ("x,y\n1,99999\n", "species.wolf.table"),
    ],
)
def test_a_faulty_file_is_refused_by_its_line(tmp_path, text, words):
    (tmp_path / "wolves.csv").write_text(text)
    with pytest.raises(ecosim.ScenarioError, match=words):
        ecosim.Simulation(with_table(tmp_path / "wolves.csv"), seed=1)


def test_one_group_of_founders_in_two_spellings_is_warned_of(tmp_path):
    (path := tmp_path / "wolves.csv").write_text("sex,group\nF,east\nM,East\n")
    with pytest.warns(ecosim.ScenarioWarning, match="the groups 'east' and 'East' look alike"):
        ecosim.scenario("island").replace({"species.wolf.count": 0, "species.wolf.table": path})
