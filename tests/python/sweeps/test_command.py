import os
import subprocess

import pandas as pd
import pytest
from sweep_tools import assert_same, small_sweep

import ecosim
from ecosim.cli import main

SWEEP = """
scenario = { base = "testing-ground", duration = 40 }
replicates = 2
seed = 5
measure = "code.py:events"
"""
GRID = '[grid]\nfood.bushes.count = [1, 8]\n"species.wolf.count" = [0, 2, 4]\n'


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    return ended.value.code, "".join(capsys.readouterr())


def write(folder, text, name="s.toml"):
    folder.mkdir(exist_ok=True)
    (folder / "code.py").write_text("def events(run):\n    return {'events': len(run.events)}\n")
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def expected():
    return small_sweep(measure=lambda run: {"events": len(run.events)})


def test_the_command_does_what_the_call_does_and_info_follows_it(tmp_path, capsys):
    path, out = write(tmp_path, SWEEP + GRID), tmp_path / "s-results"
    assert command(capsys, "sweep", path, "--workers", 0, "--shard", "1/3")[0] == 0
    assert "4 complete, 8 pending" in command(capsys, "info", out)[1]
    status, output = command(capsys, "sweep", path, "--workers", 0)
    assert (status, "12 complete" in output) == (0, True)
    assert_same(ecosim.open(out), expected())
    command(capsys, "info", out, "--csv", tmp_path / "t.csv")
    assert pd.read_csv(tmp_path / "t.csv").events.tolist() == expected().to_pandas().events.tolist()


@pytest.mark.filterwarnings("default::RuntimeWarning")
def test_failed_runs_show_in_the_summary_and_the_exit_status(tmp_path, capsys):
    path = write(tmp_path, SWEEP + 'design = "d.csv"\nrecord.events = false')
    (tmp_path / "d.csv").write_text("dt\n0,5\n")
    status, output = command(capsys, "sweep", path, "--workers", 0)
    assert status == 1
    assert "point 0, replicate 1: ScenarioError: this run has no events" in output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SWEEP + "replicats = 2", "did you mean 'replicates'"),
        (SWEEP + "keep_runs = 'no'", "true or false"),
        (SWEEP + "setup = 'code.py:event'", "did you mean 'events'"),
        (SWEEP + "setup = 'absent.py:f'", "no file"),
        (SWEEP + "design = 'd.csv'\n" + GRID, "not both"),
        (SWEEP + "record.count = 1", "did you mean 'counts'"),
        (SWEEP + 'slurm.comment = "a\\nb"', "one line"),
        (SWEEP + 'slurm."a b" = 1', "long name"),
        (SWEEP + "grid.dt = [-1]", "point 0"),
        ("seed = 1", "give scenario or checkpoint"),
    ],
)
def test_a_bad_file_gets_one_message_and_nothing_is_written(tmp_path, capsys, text, message):
    status, output = command(capsys, "sweep", write(tmp_path, text), "--slurm", 2)
    assert (status, message in output) == (2, True)
    assert {path.name for path in tmp_path.iterdir()} == {"s.toml", "code.py"}


def test_the_sbatch_script_runs_its_shards_whatever_the_names(tmp_path, capsys):
    folder = tmp_path / 'å "b" $(echo c); it\'s 5%a'
    path = write(folder, SWEEP + GRID + '[slurm]\ncomment = \'say "hi"\'\ntime = "1:00"', "my $sweep.toml")
    assert command(capsys, "sweep", path, "--slurm", 2)[0] == 0
    script = path.with_suffix(".sbatch")
    lines = script.read_text().splitlines()
    assert {"#SBATCH --array=1-2", "#SBATCH --time=1:00", r'#SBATCH --comment="say \"hi\""'} < set(lines)
    tasks = [
        subprocess.Popen(["bash", script], cwd=tmp_path, env=os.environ | {"SLURM_ARRAY_TASK_ID": number})
        for number in "12"
    ]
    assert [task.wait() for task in tasks] == [0, 0]
    assert_same(ecosim.open(folder / "my $sweep-results"), expected())
    script.write_text("edited")
    assert command(capsys, "sweep", path, "--slurm", 2)[0] == 2
    assert script.read_text() == "edited"


@pytest.mark.filterwarnings("default::RuntimeWarning")
@pytest.mark.parametrize(("setting", "shards"), [("", 1000), ("slurm.max_array_size = 4001", 1500)])
def test_a_job_array_fits_slurms_limit(tmp_path, capsys, setting, shards):
    status, output = command(capsys, "sweep", write(tmp_path, SWEEP + setting), "--slurm", 1500)
    script = (tmp_path / "s.sbatch").read_text()
    assert (status, "max-array-size" in output) == (0, not setting)
    assert f"--array=1-{shards}\n" in script
    assert f'"$SLURM_ARRAY_TASK_ID/{shards}"' in script
    assert "max-array-size" not in script


def test_a_script_of_the_first_release_is_brought_up_to_date(tmp_path, capsys):
    path, script = write(tmp_path, SWEEP), tmp_path / "s.sbatch"
    command(capsys, "sweep", path, "--slurm", 2)
    script.write_text(script.read_text().replace("#SBATCH --open-mode=append\n", ""))
    assert command(capsys, "sweep", path, "--slurm", 2)[0] == 0
    assert "#SBATCH --open-mode=append\n" in script.read_text()
