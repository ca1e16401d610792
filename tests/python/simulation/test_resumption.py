import signal

import pytest
from steered import HOOKS, assert_same_files, eventful, small

import ecosim

RECORD = ecosim.Record(frames=2, columns="all", events="all")


class Trip:
    """A hook that does something at one step."""

    def __init__(self, step=None, action=None):
        self.step, self.action = step, action

    def __call__(self, sim):
        if sim.steps == self.step:
            self.action()


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def start(path, trip=None, sim=None, **options):
    sim = sim or ecosim.Simulation(eventful(), seed=3)
    hooks = [*HOOKS, ecosim.every(trip or Trip(), steps=1)]
    sim.run(**{"seconds": 90, "out": path, "record": RECORD, "hooks": hooks} | options).close()
    return sim


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    path = tmp_path_factory.mktemp("unbroken") / "run.h5"
    return path, start(path).digest()


def test_a_run_interrupted_at_many_steps_ends_as_an_unbroken_one(tmp_path, unbroken):
    path = tmp_path / "run.h5"
    for step in (1, 20, 120, 203, 310, 311, 500, 899):
        with pytest.raises(KeyboardInterrupt):
            start(path, Trip(step, ctrl_c), resume=True)
        with ecosim.open(path) as run:
            assert (run.status, run.frame(index=-1).steps) == ("interrupted", step)
    assert start(path, resume=True).digest() == unbroken[1]
    assert_same_files(path, unbroken[0])
    assert list(tmp_path.iterdir()) == [path]


def test_the_interrupted_simulation_itself_can_resume(tmp_path, unbroken):
    sim = ecosim.Simulation(eventful(), seed=3)
    animals = sim.animals
    with pytest.raises(KeyboardInterrupt):
        start(tmp_path / "run.h5", Trip(555, ctrl_c), sim)
    assert ecosim.Simulation.load(tmp_path / "run.h5.checkpoint").digest() == sim.digest()
    start(tmp_path / "run.h5", sim=sim, resume=True, record=None, seconds=None)
    assert_same_files(tmp_path / "run.h5", unbroken[0])
    assert len(animals) == sum(sim.counts().values())


@pytest.mark.parametrize(
    ("every", "step"), [(0, 3), (None, 400)], ids=["from a checkpoint", "from the start"]
)
def test_a_run_resumes_after_a_hook_has_failed(tmp_path, unbroken, every, step):
    with pytest.raises(ZeroDivisionError):
        start(tmp_path / "run.h5", Trip(step, lambda: 1 / 0), checkpoint_every=every)
    start(tmp_path / "run.h5", resume=True)
    assert_same_files(tmp_path / "run.h5", unbroken[0])


def test_a_run_from_an_edited_burn_in_resumes(tmp_path):
    def burnt_in():
        sim = ecosim.Simulation(eventful(), seed=3)
        sim.step(255)
        sim.kill(sim.animals["id"][:5], cause="setup")
        sim.log("before", 1)
        return sim

    start(tmp_path / "whole.h5", sim=burnt_in(), seconds=30)
    with pytest.raises(ZeroDivisionError):
        start(tmp_path / "run.h5", Trip(300, lambda: 1 / 0), burnt_in(), seconds=30)
    with pytest.raises(KeyboardInterrupt):
        start(tmp_path / "run.h5", Trip(400, ctrl_c), burnt_in(), seconds=30, resume=True)
    start(tmp_path / "run.h5", sim=burnt_in(), seconds=30, resume=True)
    assert_same_files(tmp_path / "run.h5", tmp_path / "whole.h5")


def test_resuming_a_complete_run_leaves_it_alone_and_brings_the_simulation_to_its_end(unbroken):
    before = unbroken[0].stat()
    assert start(unbroken[0], resume=True).digest() == unbroken[1]
    assert unbroken[0].stat().st_mtime_ns == before.st_mtime_ns
    with pytest.raises(ecosim.ScenarioError, match="another end"):
        start(unbroken[0], resume=True, seconds=100)


def test_resuming_another_run_is_refused(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        start(path := tmp_path / "run.h5", Trip(50, ctrl_c))
    before = path.read_bytes()
    for message, options in {
        r"without the hooks that it had \(disease every 7 steps, Trip every 1 steps\)": {"hooks": None},
        "seed 3, not 4": {"sim": ecosim.Simulation(eventful(), seed=4)},
        "differs in rules.eat_rate": {
            "sim": ecosim.Simulation(eventful().replace({"rules.eat_rate": 1}), seed=3)
        },
        "another record": {"record": ecosim.Record()},
        "earlier time": {"seconds": 2},
        "not both": {"overwrite": True},
    }.items():
        with pytest.raises(ecosim.Error, match=message):
            start(path, resume=True, **options)
    assert path.read_bytes() == before
    assert start(path, sim=ecosim.Simulation(eventful()), resume=True, seconds=6).seed == 3


def test_a_foreign_checkpoint_is_refused(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        start(tmp_path / "run.h5", Trip(50, ctrl_c))
    ecosim.Simulation(eventful(), seed=3).save(tmp_path / "run.h5.checkpoint", overwrite=True)
    with pytest.raises(ecosim.FileError, match="no checkpoint of this run"):
        start(tmp_path / "run.h5", resume=True)


def with_rabbits(count, burn_in=0):
    sim = ecosim.Simulation(small(), seed=1)
    sim.spawn("rabbit", count)
    sim.step(burn_in)
    return sim


@pytest.mark.parametrize(("count", "burn_in"), [(500, 0), (0, 0), (10, 20)])
def test_resuming_from_another_starting_state_is_refused(tmp_path, count, burn_in):
    options = {"seconds": 5, "out": tmp_path / "run.h5", "resume": True}
    first = with_rabbits(10)
    first.run(**options).close()
    with pytest.raises(ecosim.ScenarioError, match="began from another state"):
        with_rabbits(count, burn_in).run(**options)
    for same in (first, with_rabbits(10)):
        same.run(**options).close()
        assert same.digest() == with_rabbits(10, burn_in=50).digest()


def test_a_loaded_checkpoint_can_resume_its_run(tmp_path, unbroken):
    path = tmp_path / "run.h5"
    with pytest.raises(KeyboardInterrupt):
        start(path, Trip(300, ctrl_c))
    start(path, sim=ecosim.Simulation.load(f"{path}.checkpoint"), resume=True)
    assert_same_files(path, unbroken[0])


def test_a_value_logged_before_the_run_survives_a_resume_from_its_start(tmp_path):
    def go(trip):
        sim = ecosim.Simulation(small(), seed=1)
        sim.log("dose", 0.5)
        return sim.run(seconds=3, out=tmp_path / "run.h5", hooks=ecosim.every(trip, steps=1), resume=True)

    with pytest.raises(ZeroDivisionError):
        go(Trip(5, lambda: 1 / 0))
    with go(Trip()) as run:
        assert run.series["dose"].tolist() == [0.5]


def test_a_limit_that_a_hook_meets_in_a_fork_is_not_taken_for_the_runs_own(tmp_path):
    def look_ahead(sim):
        fork = sim.fork()
        fork.spawn("rabbit", 90)
        fork.step(5000)

    sim = ecosim.Simulation(small(max_animals=200), seed=1)
    with pytest.raises(ecosim.LimitError):
        sim.run(seconds=50, out=tmp_path / "run.h5", hooks=ecosim.every(look_ahead, seconds=5))
    with ecosim.open(tmp_path / "run.h5") as run:
        assert run.status.startswith("failed: LimitError")


def test_the_next_writer_clears_away_the_scratch_files_of_a_killed_one(tmp_path):
    stale = [".run.h5.0123abcd.part", ".run.h5.checkpoint.0123abcd.part"]
    others = [".run.h5.old.0123abcd.part", ".run.h5.notes.part"]
    for name in stale + others:
        (tmp_path / name).touch()
    ecosim.Simulation(small(), seed=1).run(seconds=1, out=tmp_path / "run.h5", resume=True).close()
    assert {path.name for path in tmp_path.iterdir()} == {"run.h5", *others}
