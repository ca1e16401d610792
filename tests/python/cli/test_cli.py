import subprocess
import sys

import av
import numpy as np
import pytest
import typer
from PIL import Image

import ecosim
from ecosim.cli import app, main


@pytest.fixture
def ecosim_command(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(line):
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        return stopped.value.code, *capsys.readouterr()

    return call


def test_a_scenario_becomes_a_run_a_plot_and_a_video(ecosim_command):
    status, out, _ = ecosim_command(
        "run forest -o r.h5 --seed 3 --seconds 20 --set species.wolf.count=2 --frames 2"
    )
    twin = ecosim.Simulation(ecosim.scenario("forest").replace({"species.wolf.count": 2}), seed=3)
    twin.step(200)
    with ecosim.open("r.h5") as run:
        assert (status, len(run.frame_times)) == (0, 11)
        np.testing.assert_array_equal(run.frame(index=-1).animals["x"], twin.animals["x"])
    assert ecosim_command("info r.h5")[1] == out
    rabbits = next(line for line in out.splitlines() if line.startswith("rabbit")).split()
    assert (rabbits[1], rabbits[-1]) == ("69", str(twin.counts()["rabbit"]))
    assert ecosim_command("plot r.h5")[0] == 0
    with Image.open("r.png") as plot:
        assert (230, 159, 0) in {colour for _, colour in plot.convert("RGB").getcolors(1 << 20)}
    assert ecosim_command("render r.h5 -o r.mp4 --stop 1 --speed 1 --fps 3 --width 160 --height 90")[0] == 0
    with av.open("r.mp4") as video:
        assert {frame.to_ndarray(format="rgb24").shape for frame in video.decode(video=0)} == {(90, 160, 3)}


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("species.wolf.cuont=1", "species.wolf.cuont: unknown key; did you mean 'count'?"),
        ("species.wolf.count=-1", "species.wolf.count"),
        ("dt=nan", "dt: must be a number, not NaN"),
        ('species.wolf.eats=["moose"]', "species.wolf.eats"),
        ("world.water=1", "world.water"),
        ("world.size=1e7", "world.size"),
        ("dt", "--set needs"),
    ],
)
def test_bad_input_gets_one_message_and_touches_no_file(ecosim_command, tmp_path, setting, named):
    (tmp_path / "r.h5").write_text("precious")
    status, out, errors = ecosim_command(f"run forest -o r.h5 --force --set {setting}")
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert named in errors
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(
    "line", ["run forest -o run.h5", "plot r.h5 -o run.png", "render r.h5 -o run.png", "demo -o ."]
)
def test_nothing_is_overwritten_without_force(ecosim_command, tmp_path, line):
    ecosim_command("run testing-ground -o r.h5 --seconds 1")
    for name in ("run.h5", "run.png"):
        (tmp_path / name).write_text("precious")
    status, _, errors = ecosim_command(line)
    assert (status, "--force" in errors) == (2, True)
    assert {(tmp_path / name).read_text() for name in ("run.h5", "run.png")} == {"precious"}


def test_scenario_lists_the_presets_and_prints_one_that_runs(ecosim_command, tmp_path):
    assert [line.split()[0] for line in ecosim_command("scenario")[1].splitlines()] == ecosim.presets()
    (tmp_path / "mine.toml").write_text(printed := ecosim_command("scenario forest")[1])
    assert "[m/s²]" in printed
    assert ecosim.scenario("mine.toml") == ecosim.scenario("forest")


def test_doctor_follows_the_environment(ecosim_command, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("ECOSIM_VECTOR", "0")
    findings = {line[:12].strip(): line[13:] for line in ecosim_command("doctor")[1].splitlines()}
    assert (findings["threads"], findings["vector path"][:3], findings["EGL devices"][:2]) == (
        "1",
        "off",
        "0:",
    )


@pytest.mark.parametrize("name", ["", *typer.main.get_command(app).commands])
def test_every_command_has_help(ecosim_command, name):
    status, out, _ = ecosim_command(f"{name} --help")
    assert (status, out.startswith(f"Usage: ecosim {name}"), "--help" in out) == (0, True, True)


def test_the_program_exits_with_2_and_no_traceback(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "ecosim", "info", tmp_path / "no.h5"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n"), "no.h5" in done.stderr) == (2, 1, True)
