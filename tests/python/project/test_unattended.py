"""The suite's own guards: it passes as a background job, and no test can hang it."""

import shutil
import subprocess
import sys

import psutil
from checkout import ROOT

INTERRUPTED = """
import signal, subprocess, sys, pytest

def test_here_and_in_a_child():
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)
    assert subprocess.call([sys.executable, "-c", "import signal; signal.raise_signal(2)"]) == -2
"""

HANGING = """
import pathlib, subprocess, pytest

@pytest.mark.timeout(1)
def test_waits_for_a_child():
    with subprocess.Popen(["sleep", "1000"]) as child:
        pathlib.Path("pid").write_text(str(child.pid))
        child.wait()

def test_the_next():
    pass
"""


def run_in_the_background(source, folder):
    shutil.copy(ROOT / "tests/conftest.py", folder)
    (folder / "test_it.py").write_text(source)
    command = [
        "sh",
        "-c",
        '"$0" -m pytest -q -p pytest_timeout --disable-plugin-autoload & wait',
        sys.executable,
    ]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False).stdout


def test_ctrl_c_works_in_a_background_job(tmp_path):
    assert "1 passed" in run_in_the_background(INTERRUPTED, tmp_path)


def test_a_hanging_child_is_ended_and_the_suite_goes_on(tmp_path):
    assert "1 failed, 1 passed" in run_in_the_background(HANGING, tmp_path)
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
