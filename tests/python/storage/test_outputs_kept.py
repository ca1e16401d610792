"""What not even `overwrite` replaces: an input, a link, or the file of a live job."""

import os

import numpy as np
import pytest
from steered import assert_same_files, small

import ecosim
from ecosim.cli import main
from ecosim.render import save_picture

SPELLINGS = {"symbolic link": os.symlink, "hard link": os.link}
TINY = {"width": 32, "height": 32}
WRITERS = {
    "copy.h5": lambda run, path: run.save(path, overwrite=True),
    "replay.h5": lambda run, path: run.replay(0, 1, out=path, overwrite=True).close(),
    "video.gif": lambda run, path: run.save_video(path, fps=1, overwrite=True, **TINY),
    "picture.png": lambda run, path: save_picture(np.zeros((2, 2, 3), np.uint8), path, overwrite=True),
    "frame_000000.png": lambda run, path: run.save_images(path.parent, fps=1, overwrite=True, **TINY),
    "report.html": lambda run, path: run.report(path, overwrite=True),
    "populations.csv": lambda run, path: run.export(path.parent, tables="populations", overwrite=True),
}


@pytest.fixture
def run(tmp_path):
    with ecosim.Simulation(small(), seed=1).run(seconds=2, out=tmp_path / "run.h5") as recorded:
        yield recorded


def refused(capsys, *arguments):
    with pytest.raises(SystemExit, match="2"):
        main([*map(str, arguments), "--force"])
    return capsys.readouterr().err


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("name", WRITERS)
def test_no_output_replaces_the_run_that_it_is_made_from(tmp_path, run, name, spelling):
    before = run.path.read_bytes()
    SPELLINGS[spelling](run.path, tmp_path / name)
    with pytest.raises(ecosim.FileError, match="would replace the input"):
        WRITERS[name](run, tmp_path / name)
    assert (tmp_path / name).read_bytes() == run.path.read_bytes() == before


@pytest.mark.parametrize("name", WRITERS)
def test_an_output_goes_through_a_link(tmp_path, run, name):
    (tmp_path / "real").touch()
    (tmp_path / name).symlink_to("real")
    WRITERS[name](run, tmp_path / name)
    assert (tmp_path / name).is_symlink()
    assert (tmp_path / "real").stat().st_size > 0


def test_no_command_replaces_a_scenario_its_base_or_its_map(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("map.npy", np.add.outer(np.arange(64.0), np.arange(64.0)) / 10)
    (tmp_path / "base.toml").write_text('base = "forest"\nworld = { elevation = "map.npy", cell_size = 4 }')
    (tmp_path / "own.toml").write_text('base = "base.toml"')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        assert "the input" in refused(capsys, "run", "own.toml", "-o", f"../{tmp_path.name}/{path.name}")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["run.h5", "run.h5.checkpoint"])
def test_a_loaded_checkpoint_is_replaced_by_a_checkpoint_but_not_by_a_run(tmp_path, name):
    ecosim.Simulation(small(), seed=1).save(tmp_path / name)
    sim = ecosim.Simulation.load(tmp_path / name)
    with pytest.raises(ecosim.FileError, match="would replace the input"):
        sim.run(seconds=1, out=tmp_path / "run.h5", overwrite=True)
    sim.step(3)
    sim.save(tmp_path / name, overwrite=True)
    assert ecosim.Simulation.load(tmp_path / name).steps == 3


def test_a_run_may_replace_one_that_is_still_open(run):
    with ecosim.Simulation(small(), seed=2).run(seconds=1, out=run.path, overwrite=True) as second:
        assert (run.seed, second.seed) == (1, 2)


def test_a_pipe_and_a_loop_of_links_are_left_alone(tmp_path, run):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    for name in ("pipe", "loop"):
        with pytest.raises(ecosim.FileError, match="no file"):
            run.save(tmp_path / name, overwrite=True)


def test_a_run_resumes_through_a_link_from_the_checkpoint_beside_the_real_file(tmp_path):
    times = []

    def go(name, fail_at=None, **options):
        def hook(sim):
            times.append(sim.time)
            if sim.time == fail_at:
                raise KeyError

        sim = ecosim.Simulation(small(), seed=1)
        sim.run(seconds=6, out=tmp_path / name, hooks=ecosim.every(hook, seconds=2), **options).close()

    (tmp_path / "scratch").mkdir()
    (tmp_path / "link.h5").symlink_to("scratch/real.h5")
    with pytest.raises(KeyError):
        go("link.h5", fail_at=4, checkpoint_every=0)
    assert sorted(path.name for path in tmp_path.glob("scratch/*")) == ["real.h5", "real.h5.checkpoint"]
    go("link.h5", resume=True)
    assert times == [2, 4, 4, 6]
    go("whole.h5")
    assert (tmp_path / "link.h5").is_symlink()
    assert_same_files(tmp_path / "scratch/real.h5", tmp_path / "whole.h5")


@pytest.mark.parametrize("name", ["live.h5", "live.h5.checkpoint", "link.h5"])
def test_nothing_replaces_what_a_live_run_is_writing(tmp_path, run, name):
    def intrude(sim):
        for save in (run.save, sim.save):
            with pytest.raises(ecosim.FileError, match=f"still going .process {os.getpid()}"):
                save(tmp_path / name, overwrite=True)

    (tmp_path / "link.h5").symlink_to("live.h5")
    hook = ecosim.every(intrude, seconds=1)
    with ecosim.Simulation(small(), seed=7).run(seconds=1, out=tmp_path / "live.h5", hooks=hook) as live:
        assert live.seed == 7


def test_a_job_whose_file_is_swapped_does_not_report_the_other(tmp_path, run):
    swap = ecosim.every(lambda sim: run.path.replace(tmp_path / "live.h5"), seconds=1)
    sim = ecosim.Simulation(small(), seed=7)
    with pytest.raises(ecosim.FileError, match="replaced while this job was writing it"):
        sim.run(seconds=1, out=tmp_path / "live.h5", hooks=swap)
    assert sim.unfinished_run is None


@pytest.mark.parametrize("name", ["design.csv", "map.prj"])
def test_no_output_replaces_a_design_or_a_side_file(tmp_path, name):
    header = "ncols 9\nnrows 9\nxllcorner 0\nyllcorner 0\ncellsize 30"
    np.savetxt(tmp_path / "map.asc", np.eye(9), header=header, comments="")
    (tmp_path / "map.prj").touch()
    (tmp_path / "design.csv").write_text("dt\n0.1\n")
    scenario = {"world.elevation": tmp_path / "map.asc"}
    results = ecosim.sweep(scenario, tmp_path / "design.csv", seconds=1, workers=0)
    with pytest.raises(ecosim.FileError, match="would replace the input"):
        results.to_csv(tmp_path / name, overwrite=True)


def test_a_run_is_returned_although_a_hook_changes_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other").mkdir()
    ecosim.Simulation(small(), seed=2).run(seconds=1, out="other/run.h5").close()
    (tmp_path / "other/run.h5.checkpoint").write_text("another run's")
    leave = ecosim.every(lambda _: os.chdir(tmp_path / "other"), seconds=1)
    with ecosim.Simulation(small(), seed=1).run(seconds=2, out="run.h5", hooks=leave) as run:
        assert run.seed == 1
    assert (tmp_path / "other/run.h5.checkpoint").read_text() == "another run's"
