import numpy as np
import pandas as pd
import pytest
from scipy.stats import qmc
from sweep_tools import SMALL, small_sweep

import ecosim
from ecosim.sweeps.design import make_design

EXPECTED = {"species.wolf.count": [3, 1200], "mutation_rate": [0.25, 0.5], "founders": ["sets", "single"]}
CLEAN = "species.wolf.count,mutation_rate,founders\n3,0.25,sets\n1200,0.5,single\n"
EUROPEAN = CLEAN.replace(",", ";").replace("0.", "0,")


def read(tmp_path, content, scenario=SMALL):
    path = tmp_path / "försök 1.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return make_design(path, scenario).values


def test_a_table_keeps_its_order_and_its_repeats_and_whole_floats_are_counts():
    shares = qmc.LatinHypercube(1, seed=1).random(4)[:, 0]
    table = pd.DataFrame(
        {"species.rabbit.count": [9.0, 2.0, 9.0, 5.0], "mutation_rate": shares}, [7, 3, 1, 0]
    )
    results = small_sweep(table, replicates=1, seconds=1)
    assert results.to_pandas()["mutation_rate"].tolist() == shares.tolist()
    founders = results.to_xarray().population.sel(time=0, species="rabbit", replicate=0)
    assert founders.dims == ("point",)
    assert founders.values.tolist() == founders["species.rabbit.count"].values.tolist() == [9, 2, 9, 5]


@pytest.mark.filterwarnings("ignore:.*kills are lost:RuntimeWarning")
def test_keys_of_every_kind_can_vary():
    grid = {
        "world.size": [50, [60, 40]],
        "species.wolf.eats": [["rabbit"], ["deer"]],
        "dt": np.array([0.1, 0.5]),
    }
    seen = small_sweep(
        grid,
        replicates=1,
        seconds=2,
        measure=lambda run: {"width": run.terrain.size[0], "prey": run.scenario.species["wolf"].eats[0]},
    ).to_xarray()
    chosen = seen.sel({"world.size": "[60, 40]", "species.wolf.eats": '["deer"]', "dt": 0.5, "replicate": 0})
    assert (chosen.width.item(), chosen.prey.item()) == (60, "deer")
    assert seen.time.values.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"species.wolf.count": [1, 2, -1]}, r"point 2 .*species.wolf.count"),
        ({"species.wolf.count": [1, 2.5]}, r"point 1 .*whole number"),
        ({"food.bushes.cuont": [1]}, "did you mean 'count'"),
        ({"world.water_level": [-5, 1000]}, r"point 1 .*no land"),
        ({"world.elevation": ["absent.npy"]}, "absent.npy"),
        ({"dt": 0.1}, "needs a list"),
        ({"founders": "sets"}, "needs a list"),
        ({"dt": []}, "needs a list"),
        ({"duration": [1, 1.0]}, "twice"),
        ({"dt": [len]}, "cannot be a scenario's value"),
        (pd.DataFrame({"mutation_rate": [0.1, np.nan]}), r"point 1 .*NaN"),
        (pd.DataFrame(np.ones((2, 2))), "named by scenario keys"),
        (pd.DataFrame({"dt": []}), "no points"),
        (np.ones((2, 2)), "pandas.DataFrame"),
        ([{"dt": 1}, {"duration": 1}], "point 1 has the keys"),
    ],
)
def test_a_bad_point_is_refused_before_anything_is_written(tmp_path, design, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        small_sweep(design, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"replicates": 0}, "replicates"),
        ({"replicates": 10**9}, "at most"),
        ({"seed": -1}, "seed"),
        ({"shard": "4/3"}, "I/N"),
        ({"shard": (1, 0)}, "I/N"),
        ({"shard": "1/2"}, "needs out"),
        ({"shard": "1/2", "overwrite": True}, "cannot overwrite"),
        ({"keep_runs": True}, "needs out"),
        ({"executor": "dask"}, "Client"),
        ({"measure": 3}, "must be a function"),
        ({"record": ecosim.Record(counts=None)}, "Record.counts"),
        ({"design": {"duration": [1, 2]}, "seconds": 5}, "no effect"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        small_sweep(**options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        EUROPEAN,
        f"sep=;\n{EUROPEAN}",
        f"Försök 3, våren;;\n;;\n{EUROPEAN};;\n".encode("cp1252"),
        CLEAN.replace(",", " , ").replace("\n", " \n\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.upper(),
        CLEAN.replace("0.25", '"0,25"').replace("0.5", '"0,5"'),
        pd.DataFrame(EXPECTED).to_csv(),
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


def test_csv_lists_single_columns_and_accents(tmp_path):
    assert read(tmp_path, "mutation_rate\n0,125\n0,5\n") == {"mutation_rate": [0.125, 0.5]}
    assert read(tmp_path, 'world.size,dt\n"[60, 40]",1.125\n') == {"world.size": [[60, 40]], "dt": [1.125]}
    assert read(tmp_path, "dt\n0.125\n") == {"dt": [0.125]}
    assert read(tmp_path, "dt\tduration\n1.5\t1.125\n") == {"dt": [1.5], "duration": [1.125]}
    scenario = SMALL.replace({"species.Räv.like": "wolf"})
    assert read(tmp_path, "species.ra\u0308v.count\n2\n", scenario) == {"species.Räv.count": [2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("duration;dt\n1.000;0,5\n", r"line 2: duration: '1.000' can be read in two ways"),
        ("duration;dt\n1.000;1\n", "two ways"),
        ("duration\tdt\n1.500\t1\n2.000\t2\n", "write 1500 or 1.5000"),
        ("duration\n1.500\n750\n", "line 2: .*two ways"),
        ('duration,dt\n5,1\n"1,000",0.5\n', "line 3: .*two ways"),
        ("duration,dt\n10,0,5\n", "line 2: '5' is in column 3"),
        ("duration,dt\n\n10,\n", "line 3: dt: the cell is empty"),
        ("dt,DT\n1,1\n", "two columns"),
        ("dt\n", "no points"),
        ("wolves,bushes\n1,2\n", "scenario keys"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_an_unclear_csv_file_is_refused_by_line(tmp_path, content, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        read(tmp_path, content)


def test_a_bad_value_in_a_csv_file_is_named_by_its_line(tmp_path):
    (tmp_path / "d.csv").write_text("Title\n\nspecies.wolf.count\n1\nmany\n")
    with pytest.raises(ecosim.ScenarioError, match=r"d.csv, line 5: species.wolf.count"):
        small_sweep(tmp_path / "d.csv")


def test_keys_that_overlap_are_refused(tmp_path):
    for design in (
        {"species.wolf.count": [1, 2], "species.wolf": [{"count": 5}]},
        [{"species.wolf": {"count": 5}, "species.wolf.count": 1}],
    ):
        with pytest.raises(ecosim.ScenarioError, match=r"both species.wolf and species.wolf.count"):
            make_design(design, SMALL)
    with pytest.raises(ecosim.ScenarioError, match="part of it"):
        read(tmp_path, "species.wolf.count,species.wolf\n1,none\n")
    assert len(make_design({"mutation": ["a"], "mutation_rate": [0, 1]}, SMALL)) == 2


SPACED = '"species.wolf.count" "mutation_rate" "founders"\n"1" 3 0.25 "sets"\n"2" 1200 0.5 "single"\n'


@pytest.mark.parametrize(
    "content",
    [
        SPACED,
        SPACED.replace('"', ""),
        SPACED.replace('"1"', '"few"').replace('"2"', '"many more"'),
        SPACED.replace(" ", ","),
        SPACED.replace(" ", "\t").replace('"', ""),
        '"",' + SPACED.replace(" ", ",").replace('"1"', '"few"'),
        '"";' + SPACED.replace(" ", ";").replace("0.", "0,"),
        CLEAN.replace(",", "   "),
        f"# dt\n{CLEAN}",
        f"# Trial 3, by NumPy\n# {CLEAN}# the end\n",
        f"#{CLEAN}",
    ],
)
def test_a_table_reads_the_same_as_r_and_numpy_write_it(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


@pytest.mark.parametrize("keys", [["dt"], ["dt", "duration"]])
@pytest.mark.parametrize("delimiter", [" ", ",", "\t", ";"])
@pytest.mark.parametrize("form", ["%.18e", "%.3f", "%10.3f"])
def test_savetxt(tmp_path, keys, delimiter, form):
    points = np.array([[1.125, 54.5], [2, 4.5]])[:, : len(keys)]
    np.savetxt(tmp_path / "d.txt", points, form, delimiter, header=delimiter.join(keys))
    assert make_design(tmp_path / "d.txt", SMALL).values == dict(zip(keys, points.T.tolist(), strict=True))


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ('"dt"\n"1" 0.5\n"2" 1.125\n', {"dt": [0.5, 1.125]}),
        ('"species.wolf.eats"\n"1"\t"[\\"deer\\"]"\n', {"species.wolf.eats": [["deer"]]}),
        ('"";"dt"\n"1";1,125\n', {"dt": [1.125]}),
        ('"species.wolf.lifespan"\n"1" NA\n"2" 1e+05\n', {"species.wolf.lifespan": [None, 100000]}),
        ('"species.wolf.eats"\n"1" "[\\"deer\\"]"\n', {"species.wolf.eats": [["deer"]]}),
        (
            """dt,species.wolf.eats\n1,"['rabbit', 'deer']"\n""",
            {"dt": [1], "species.wolf.eats": [["rabbit", "deer"]]},
        ),
        (
            "description,duration\nnone,10\npartial,50\ntotal,100\n",
            {"description": ["none", "partial", "total"], "duration": [10, 50, 100]},
        ),
        ("description,dt\nNA,1\ntotal cull,2\n", {"description": ["NA", "total cull"], "dt": [1, 2]}),
    ],
)
def test_single_columns_missing_values_and_quotes(tmp_path, content, values):
    assert read(tmp_path, content) == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('"dt"\n"1" NA\n', "line 2: dt: the cell is NA"),
        ("dt,duration\n1,5,10\n2,5,20\n", "line 2: '10' is in column 3"),
        ("description,duration\na,1\nb,2\nTotal,3\n", "line 4: 'Total' looks like a row of totals"),
        ('"","duration"\n"a",1\n"Sum",1\n', "line 3: .*totals"),
        (f"world.size\n{'[' * 5000}{']' * 5000}\n", "line 2: world.size: is nested more than 32"),
        (f"world.size\n{'[' * 40}{']' * 40}\n", "line 2: world.size: is nested more than 32"),
        (f"dt\n{'9' * 5000}\n", "line 2: dt: .{,200} has too many digits"),
    ],
    ids=range(7),
)
def test_what_is_no_point_is_refused_by_line(tmp_path, content, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        read(tmp_path, content)


def nested(levels, wrap):
    value = [1]
    for _ in range(levels):
        value = wrap(value)
    return value


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"design": {f"key{n}": range(1000) for n in range(7)}}, "1000000000000000000000 points"),
        ({"design": {"world.seed": range(10**40)}}, "about 1e40 points"),
        ({"design": {f"key{n}": [1] for n in range(61)}}, "60 keys at most"),
        ({"design": {"world.size": nested(5000, lambda value: [value])}}, "nested more than"),
        ({"design": nested(5000, lambda value: {"a": value})}, "nested more than"),
        ({"replicates": 1e30}, "100,000,000 runs at most"),
        ({"seconds": 1e9}, "limit of 1,000,000,000 steps"),
        ({"design": {"dt": [1, 0.1]}, "seconds": 5e8}, "point 1 .*steps of 0.1 s"),
    ],
)
def test_a_sweep_past_a_limit_is_refused_at_once(tmp_path, options, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        small_sweep(out=tmp_path / "out", max_wall=0, **options)
    assert not list(tmp_path.iterdir())
