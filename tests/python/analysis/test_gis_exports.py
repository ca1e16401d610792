import pytest
import rasterio
import wildlife_runs

from ecosim import analysis
from ecosim.cli import main


@pytest.fixture
def export(tmp_path, capsys):
    wildlife_runs.whole_run().save(tmp_path / "run.h5")

    def export(line):
        with pytest.raises(SystemExit) as end:
            main(["export", str(tmp_path / "run.h5"), "-o", str(tmp_path / "gis"), *line.split()])
        return end.value.code, capsys.readouterr().err, sorted(one.name for one in tmp_path.glob("gis/*"))

    return export


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_export_writes_the_tracks_and_maps_that_are_asked_for(export, tmp_path):
    code, _, files = export(
        "--tracks gpkg --map deaths --map forage.browse --map layers.snow --species moose --cell 1km"
    )
    assert (code or 0, files) == (0, ["deaths.tif", "forage.browse.tif", "layers.snow.tif", "tracks.gpkg"])
    assert set(analysis.read_tracks(tmp_path / "gis/tracks.gpkg", wildlife_runs.whole_run())["species"]) == {
        "moose"
    }
    with rasterio.open(tmp_path / "gis/deaths.tif") as file:
        assert (file.shape, file.read().sum()) == (
            (2, 4),
            wildlife_runs.whole_run().deaths["moose"].iloc[-1].sum(),
        )


def test_a_refusal_writes_nothing(export, tmp_path):
    (tmp_path / "gis").mkdir()
    (tmp_path / "gis/tracks.csv").write_text("mine")
    for line, words in (
        ("--map use --table births --tracks csv", "--force"),
        ("--map use --map snow", "layers.snow"),
        ("--species moose", "goes with --tracks or --map"),
    ):
        code, message, files = export(line)
        assert (bool(code), words in message, files) == (True, True, ["tracks.csv"]), message
