"""The kernel's half of the laboratory, given the requests that the page sends."""

import ecosim


def small_lab(scenario, **options):
    return ecosim.lab(scenario, width=160, height=90, threads=1, **options)


def ask(lab, *actions, error=""):
    lab._serve(lab, {"page": 1, "actions": list(actions)}, [])
    assert error in lab.readout["error"] if error else lab.readout["error"] == ""
    return lab.readout


def counters(lab):
    return {name: text for name, text, _ in lab.readout["counters"]}


def check_copies(lab, folder):
    """The TOML and the Python that it copies both give the state on show, bit for bit."""
    shown, made = lab.fork(), {}
    (folder / "copied.toml").write_text(lab.to_toml(), encoding="utf-8")
    exec(lab.to_python(), made)
    for sim in (ecosim.Simulation(folder / "copied.toml", seed=lab.seed), made["sim"]):
        sim.step(shown.steps)
        assert sim.digest() == shown.digest()
