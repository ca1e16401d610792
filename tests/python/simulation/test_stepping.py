import signal
import subprocess
import sys
import threading

import pytest

import ecosim


@pytest.fixture
def sim():
    return ecosim.Simulation("forest", seed=1)


def test_a_closed_simulation_says_so(sim):
    animals = sim.animals
    sim.close()
    for use in (sim.step, sim.counts, lambda: animals["x"]):
        with pytest.raises(ecosim.StateError, match="closed"):
            use()


def test_stepping_frees_other_threads_which_may_not_use_the_simulation():
    sim, errors = ecosim.Simulation("plains", seed=1, threads=1), []

    def step():
        while not errors and sim.steps < 20_000:
            sim.step(200)

    def intrude():
        try:
            sim.counts()
        except ecosim.StateError as error:
            errors.append(error)

    with sim._engine:
        intruder = threading.Thread(target=intrude)
        intruder.start()
        step()
        intruder.join()
    assert "another thread" in str(errors[0])
    assert sim.steps < 20_000


def test_ctrl_c_stops_between_two_steps_and_the_future_is_the_same():
    script = """if True:
        import ecosim
        sim = ecosim.Simulation("forest", seed=1)
        try:
            print(flush=True)
            sim.step(10**9)
        except KeyboardInterrupt:
            print(sim.steps, sim.digest())
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        child.stdout.readline()
        threading.Timer(0.1, child.send_signal, [signal.SIGINT]).start()
        steps, digest = child.communicate(timeout=60)[0].split()
    unbroken = ecosim.Simulation("forest", seed=1)
    unbroken.step(int(steps))
    assert unbroken.digest() == digest
