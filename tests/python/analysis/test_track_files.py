import numpy as np
import pandas as pd
import pytest
from rasters import geotiff

import ecosim
from ecosim.analysis import read_tracks, tracks_of, write_tracks

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
# The central meridian of UTM zone 13, at the world's (10, 30).
RELEASE = -105, 36.1449886
PLAIN = "id,time,x,y\n7,2008-03-30 06:00:00,500010.5,4000020\n7,2008-03-30 12:00:00,500013.5,4000024\n"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    ground = np.zeros((10, 10), "u1")
    ground[0] = 2
    path = geotiff(tmp_path_factory.mktemp("tracks") / "ground.tif", ground, corner=(499_990, 4_000_100))
    arrival = {"at": 0, "spawn": {"species": "=deer", "x": 10, "y": 30}}
    keys = {"species": {"=deer": {"like": "deer", "count": 2}}, "interventions": [arrival]}
    scenario = ecosim.scenario(keys | {"world.ground": path, "start": "1850-06-01"})
    return ecosim.Simulation(scenario, seed=1).run(seconds=3, record=ecosim.Record(frames=0.5))


def read(tmp_path, text, *world, **options):
    (path := tmp_path / "fixes.csv").write_text(text)
    return read_tracks(path, *world, **options)


@pytest.mark.parametrize("name", ["tracks.csv", "tracks.gpkg"])
def test_tracks_come_back_as_they_were_written(tmp_path, run, forest, name):
    for world, table in ((run, tracks_of(run)), (forest, tracks_of(forest, stop=2))):
        write_tracks(table, path := tmp_path / f"{len(table)}-{name}", world)
        back = read_tracks(path, world)
        exact = ["id", "time", "date", "burst"]
        pd.testing.assert_frame_equal(back[exact], table[exact])
        assert back["species"].tolist() == table["species"].tolist()
        np.testing.assert_allclose(
            back[["x", "y", "step_length"]], table[["x", "y", "step_length"]], atol=1e-6
        )
    (tmp_path / name).touch()
    with pytest.raises(ecosim.OutputExistsError):
        write_tracks(table, tmp_path / name, world)


def test_the_csv_has_movebanks_columns(tmp_path, run):
    write_tracks(tracks_of(run, ids=run.pedigree.index[-1]), tmp_path / "tracks.csv", run)
    table = pd.read_csv(tmp_path / "tracks.csv")
    assert list(table)[:5] == ["event-id", "visible", "timestamp", "location-long", "location-lat"]
    assert table["timestamp"][1] == "1850-06-01 00:00:00.500"
    assert table.loc[0, ["location-long", "location-lat"]].tolist() == pytest.approx(RELEASE, abs=1e-7)
    assert table.loc[0, ["x", "y"]].tolist() == [500_000, 4_000_030]
    assert table["individual-taxon-canonical-name"][0] == "'=deer"


@pytest.mark.filterwarnings("ignore")
def test_movingpandas_reads_both_files(tmp_path, run):
    moving, geopandas = pytest.importorskip("movingpandas"), pytest.importorskip("geopandas")
    table = tracks_of(run)
    for name in ("tracks.csv", "tracks.gpkg"):
        write_tracks(table, tmp_path / name, run)
    points, rows = geopandas.read_file(tmp_path / "tracks.gpkg"), pd.read_csv(tmp_path / "tracks.csv")
    names = {"t": "timestamp", "x": "location-long", "y": "location-lat", "crs": "EPSG:4326"}
    for herd in (
        moving.TrajectoryCollection(points, "id", t="timestamp"),
        moving.TrajectoryCollection(rows, "individual-local-identifier", **names),
    ):
        own, last = table[table["id"] == table["id"].max()], herd.get_trajectory(table["id"].max())
        assert (len(herd), last.df.index.tolist()) == (3, own["date"].tolist())
        assert last.get_length() == pytest.approx(own["step_length"].sum(), rel=1e-3)
        assert last.to_crs(4326).get_start_location().coords[0] == pytest.approx(RELEASE, abs=1e-7)


def test_a_movebank_download_loses_only_its_failed_fixes_and_outliers(tmp_path, run):
    text = """\
event-id,visible,timestamp,location-long,location-lat,tag-local-identifier,individual-local-identifier
1,true,2008-03-30 00:00:00.000,-105,36.1449886,"9","007"
2,false,2008-03-30 01:00:00.000,-104,36,"9","007"
3,true,2008-03-30 02:00:00.000,,,"9","007"
4,true,2008-03-30 03:00:00.000,-105,36.1450886,"9","007"
5,true,2008-03-30 03:00:00.000,-105,36.1450886,"9","007"
"""
    placed, free = read(tmp_path, text, run), read(tmp_path, text.replace("location-", "location."))
    assert placed["id"].tolist() == ["007"] * 2
    np.testing.assert_allclose(placed[["x", "y"]], [[10, 30], [10, 41.09]], atol=0.01)
    assert free["step_length"][0] == pytest.approx(11.096, abs=0.001)  # a ten-thousandth of a degree
    assert free["time"].tolist() == [0, 3 * 3600]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Deer of 2008\n\n" + PLAIN.replace(",", ";").replace(".", ","), {}),
        (PLAIN.replace("06:00:00", "08:00+02:00").replace(" 12:00:00", "T12:00:00Z"), {}),
        (PLAIN.replace("2008-03-30 06", "2008/3/30 6").replace("id,time,x,y", "ID,t_,x_,y_"), {}),
        (PLAIN.replace("id,time", "collar,when"), {"columns": {"id": "collar", "time": "when"}}),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_tracks(tmp_path, run, text, options):
    clean = read(tmp_path, PLAIN, run)
    assert clean.loc[0, ["id", "x", "y", "step_length"]].tolist() == [7, 20.5, 20, 5]
    pd.testing.assert_frame_equal(read(tmp_path, text, run, **options), clean)


def test_plain_numbers_are_times_with_a_unit(tmp_path, run):
    table = read(tmp_path, "time,x,y\n0,500010,4000020\n1.5,500013,4000024\n", run, time_unit="day")
    assert (table["time"][1], table["date"][1]) == (129_600, pd.Timestamp("1850-06-02 12:00"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            PLAIN.replace("2008-03-30 12", "03/04/2008 12"),
            "line 3: a time must be a date with the year first",
        ),
        (PLAIN.replace("2008-03-30 06:00:00", "39537.25"), "line 2: the time 39537.25 is no date"),
        (PLAIN.replace("500013.5", "500013,5"), "line 3: it has 5 cells"),
        (PLAIN.replace("4000024", "north"), "line 3: y must be a number"),
        (PLAIN.replace("\n7,2008-03-30 12", "\n,2008-03-30 12"), "line 3: the fix has no id"),
        (PLAIN.replace("12:00", "06:00"), "7 has two fixes at 2008-03-30 06:00"),
        (PLAIN.replace("time", "when"), "no column for time among id, when, x, y"),
        (PLAIN.replace("id,", "x,"), "two columns 'x'"),
        ("time,x,y\n2008-03-30,-105,36.145\n", 'no fix lies in the world.*give crs="EPSG:4326"'),
        ("time,lon,lat\n2008-03-30,36.145,-105\n", "-105 is no latitude"),
        ("time,x,y\n", "it has no fixes"),
        ("", "it has no columns"),
    ],
)
def test_a_file_that_cannot_be_read_for_sure_is_refused(tmp_path, run, text, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        read(tmp_path, text, run)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PLAIN.replace("id", "collar"), "one animal's; if one of collar"),
        ("time,x,y\n2008-03-30,9,50\n", "as metres"),
    ],
)
def test_a_doubtful_reading_is_told(tmp_path, text, words):
    with pytest.warns(ecosim.ScenarioWarning, match=words):
        read(tmp_path, text)


@pytest.mark.parametrize("again", ["ZOÉ", "Zoé.", "Zoe\u0301"])
def test_one_name_in_two_spellings_is_warned_of(tmp_path, again):
    text = PLAIN.replace("7,", "Zoé,") + f"{again},2008-03-30 18:00:00,500013.5,4000028\n"
    with pytest.warns(ecosim.ScenarioWarning, match="as a fix's id, 'Zo.* look alike, but count as two"):
        assert read(tmp_path, text)["id"].nunique() == 2
