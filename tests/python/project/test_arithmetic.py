"""The build undoes or refuses options that change results. `make clang` tries some on the whole library."""

import os
import subprocess
import sys

import pytest
from checkout import ROOT

RULES = ROOT / "cmake/arithmetic.cmake"
PROJECT = f"""
cmake_minimum_required(VERSION 3.20)
project(sample C)
include("{RULES}")
add_library(sample SHARED sample.c)
"""
SOURCE = "float rest(float a, float b) { return (a + b) - b; }"
USE = """
import ctypes, sys
rest = ctypes.CDLL("build/libsample.so").rest
rest.restype, rest.argtypes = ctypes.c_float, [ctypes.c_float] * 2
print(rest(1, 2**30), sys.float_info.min / 2 > 0)
"""


def configure(folder, build_type="Release", **environment):
    (folder / "CMakeLists.txt").write_text(PROJECT)
    (folder / "sample.c").write_text(SOURCE)
    command = ["cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_BUILD_TYPE={build_type}"]
    environment = os.environ | {"CC": "gcc"} | environment
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("build_type", "flags"),
    [
        ("Debug", "-Ofast"),
        ("Release", "-ffast-math -funsafe-math-optimizations -ffinite-math-only -ffp-contract=fast"),
    ],
)
def test_fast_math_is_undone_and_the_process_keeps_its_tiny_numbers(tmp_path, build_type, flags):
    assert configure(tmp_path, build_type, CFLAGS=flags, LDFLAGS=flags).stderr == ""
    subprocess.run(["cmake", "--build", "build"], cwd=tmp_path, check=True)
    assert subprocess.check_output([sys.executable, "-c", USE], cwd=tmp_path, text=True) == "0.0 True\n"


@pytest.mark.parametrize("flag", ["-mfpmath=387", "-fsingle-precision-constant"])
def test_what_cannot_be_undone_is_refused_by_name(tmp_path, flag):
    if "387" in flag and os.uname().machine != "x86_64":
        pytest.skip("only x86 has an x87")
    done = configure(tmp_path, CFLAGS=flag)
    assert (done.returncode, flag in done.stderr) == (1, True)
