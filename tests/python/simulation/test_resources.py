import numpy as np
from steered import finished, python


def test_a_forked_child_does_not_hang_after_threads_and_rendering(tmp_path):
    code = """import os, signal, sys, ecosim
crowded = {"base": "plains", "world.cell_size": 8, "species.rabbit.count": 9000}
sim = ecosim.Simulation(crowded, seed=1, threads=2)
sim.step(5)
with ecosim.Renderer(64, 48) as renderer:
    renderer.render(sim)
    if (child := os.fork()) == 0:
        signal.alarm(60)
        sim.fork().run(seconds=1, out=sys.argv[1])
        sim.step(10)
        print(sim.digest(), flush=True)
        try:
            renderer.render(sim)
        except ecosim.RenderError:
            pass
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
    sim.step(10)
    print(sim.digest())"""
    child, parent = finished(python(code, tmp_path / "run.h5"))[0].split()
    assert child == parent


MEMORY = """
import gc, sys, ecosim
from steered import COLUMNS
def megabytes():
    gc.collect()
    return int(open("/proc/self/statm").read().split()[1]) * 4096 / 1e6
steady = {f"species.{name}.genes.{gene}": {"values": [value], "range": [value, value]}
          for name in ("rabbit", "deer")
          for gene, value in (("maturity", 1e8), ("hunger_rate", 0), ("thirst_rate", 0))}
steady |= {"base": "forest", "columns": COLUMNS, "species.wolf.count": 0, "species.bear.count": 0}
"""


def test_memory_is_flat_over_a_run_of_ten_times_the_usual_length(tmp_path):
    code = """
def busy(sim):
    sim.kill(sim.spawn("rabbit", 2), cause="churn")
    sim.log("series", 1)
hooks = [ecosim.every(busy, seconds=5), ecosim.every(lambda sim: print(megabytes()), seconds=1000)]
ecosim.Simulation(steady, seed=1).run(seconds=10_000, out=sys.argv[1], hooks=hooks)"""
    used = np.float64(finished(python(MEMORY + code, tmp_path / "run.h5"))[0].split())
    assert (tmp_path / "run.h5").stat().st_size > 80e6
    assert used[3:].max() - used[:3].max() < 6


def test_memory_is_flat_over_a_thousand_simulations():
    code = """
scenario = ecosim.scenario(steady)
for seed in range(500):
    sim = ecosim.Simulation(scenario, seed=seed)
    held = sim.animals["x"]
    sim.fork().run(seconds=0.3)
    if seed in (99, 499):
        print(megabytes())"""
    early, late = np.float64(finished(python(MEMORY + code))[0].split())
    assert late - early < 2
