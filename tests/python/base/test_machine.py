import os
import subprocess
import sys
from pathlib import Path

import pytest

from ecosim._base import machine


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu.max": "350000 100000"}, 3),
        ({"cpu.max": "20000 100000"}, 1),
        ({"cpu.cfs_quota_us": "-1", "cpu.cfs_period_us": "100000"}, 16),
        ({"cpu.cfs_quota_us": "400000", "cpu.cfs_period_us": "100000"}, 4),
    ],
)
def test_the_default_threads_follow_affinity_and_quota(tmp_path, monkeypatch, files, threads):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)))
    monkeypatch.setattr(machine, "_own_cgroups", lambda _: [tmp_path])
    assert machine.default_threads() == threads


def test_a_world_past_ulimit_v_is_refused_at_once():
    script = """if True:
        import resource, ecosim
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        try:
            ecosim.Simulation({"world.size": 20_000})
        except ecosim.ScenarioError as error:
            print(error)
    """
    assert "world.size: too large for memory" in subprocess.check_output(
        [sys.executable, "-c", script], text=True
    )


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core cannot be narrowed")
@pytest.mark.parametrize("before", ["", "ctypes.CDLL('libgomp.so.1')"])
@pytest.mark.parametrize("setting", ["OMP_PROC_BIND=true", "OMP_PLACES=threads", "GOMP_CPU_AFFINITY={cores}"])
def test_binding_openmps_threads_takes_no_core_from_the_process(setting, before):
    if before and "libgomp.so.1" not in Path("/proc/self/maps").read_text():
        pytest.skip("ecosim has another OpenMP")
    cores = sorted(os.sched_getaffinity(0))
    name, value = setting.format(cores=" ".join(map(str, cores))).split("=")
    script = f"""if True:
        import ctypes, os
        {before}
        import ecosim
        ecosim.Simulation({{"species.rabbit.count": 5000}}, seed=1, threads=2).step(2)
        print(sorted(os.sched_getaffinity(0)))
    """
    kept = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {name: value}, text=True)
    assert kept.strip() == str(cores)
