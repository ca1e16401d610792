import re
import resource
import shutil
import warnings

import pytest

import ecosim
from ecosim._base import machine
from ecosim.simulation import forecast

CROWD = {"base": "forest", "species.rabbit.count": 1500, "food.bushes.count": 1000}
LAYERED = {"base": "dynamic", "layers.clock.value": "time / second", "layers.east.value": "x / m"}
STOP = ecosim.every(lambda sim: sim.stop(), seconds=1)


def megabytes(message):
    return int(re.search(r"about ([\d,]+) MB", message)[1].replace(",", ""))


@pytest.mark.parametrize(
    ("scenario", "seconds", "record"),
    [
        (CROWD, 30, ecosim.Record(frames=0.1)),
        (CROWD, 20, ecosim.Record(frames=0.2, columns="all")),
        (LAYERED, 5, ecosim.Record(frames=None, layers=1)),
        (LAYERED, 5, ecosim.Record(frames=None)),
        ("meadow", 30, ecosim.Record(frames=0.1)),
    ],
)
def test_the_size_that_is_announced_is_the_files(tmp_path, monkeypatch, capsys, scenario, seconds, record):
    monkeypatch.setattr(forecast, "LARGE", 0)
    path = tmp_path / "run.h5"
    ecosim.Simulation(scenario, seed=1, threads=1).run(seconds=seconds, record=record, out=path).close()
    assert megabytes(capsys.readouterr().err) * 1e6 == pytest.approx(path.stat().st_size, rel=0.2)


def test_only_a_large_run_gets_a_word_and_none_without_progress(tmp_path, capsys):
    def said(seconds, **options):
        sim = ecosim.Simulation(CROWD, seed=1)
        sim.run(seconds=seconds, out=tmp_path / "run.h5", overwrite=True, hooks=STOP, **options).close()
        return capsys.readouterr().err

    assert said(1000) == said(15_000, progress=False) == ""
    assert re.search(r"run\.h5 will take about 1\.\d GB.*--frames 10", said(15_000))


def test_a_run_that_will_not_fit_is_warned_of_with_the_cause(tmp_path, monkeypatch):
    def run(**options):
        ecosim.Simulation(CROWD, seed=1).run(seconds=5000, hooks=STOP, progress=False, **options).close()

    monkeypatch.setattr(machine, "memory_limit", lambda: 10**8)
    with pytest.warns(RuntimeWarning, match=r"of memory.*can have 100 MB.*out=") as caught:
        run()
    real = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: real._replace(free=10**8))
    with pytest.warns(RuntimeWarning, match=r"disk has 100 MB free.*frames=10") as also:
        run(out=tmp_path / "a.h5")
    assert caught[0].filename == also[0].filename == __file__
    monkeypatch.setattr(resource, "getrlimit", lambda _: (10**8, 10**8))
    with pytest.warns(RuntimeWarning, match=r"ulimit -f\) is 100 MB"):
        run(out=tmp_path / "b.h5")


def test_a_run_that_fits_only_if_nothing_breeds_is_warned_of(tmp_path, monkeypatch):
    real = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: real._replace(free=800_000_000))
    sim = ecosim.Simulation(CROWD, seed=1)
    with pytest.warns(RuntimeWarning, match=r"about 4\d\d MB.*more as they grow.*800 MB free"):
        sim.run(seconds=5000, hooks=STOP, progress=False, out=tmp_path / "a.h5").close()


def test_the_file_that_is_replaced_counts_as_room(tmp_path, monkeypatch):
    real = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: real._replace(free=10**8))
    with (path := tmp_path / "a.h5").open("wb") as file:
        file.truncate(2 * 10**9)
    with warnings.catch_warnings(action="error"):
        ecosim.Simulation(CROWD, seed=1).run(seconds=5000, hooks=STOP, out=path, overwrite=True).close()
