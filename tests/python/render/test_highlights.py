"""A run's highlights, and their films."""

import numpy as np
import pytest
import small_island
from PIL import Image
from render.stage import PLAIN

import ecosim
from ecosim.render.playback import Playback
from ecosim.render.shots import shots_of

TINY = {"width": 64, "height": 36, "fps": 1, "style": "fast"}


@pytest.fixture(scope="module")
def run():
    return ecosim.Simulation("balanced", seed=1).run(seconds=100, record=ecosim.Record(frames=None))


def pixels_of(renderer, shot, time, ids):
    state = Playback(shot.source, PLAIN, shot.camera.subjects, visiting=True).at(time)[0]
    seen = renderer.render_ids(state, camera=shot.camera, style=PLAIN)
    return [(seen == id).sum() for id in ids]


def test_highlights_are_true_events_best_first(run):
    table, events = run.highlights(count=4), run.events
    assert table["kind"].value_counts().to_dict() == {"kill": 4, "birth": 4}
    assert table["score"].is_monotonic_decreasing
    assert len(table.merge(events, on=["time", "id", "other", "x", "y"])) == 8
    assert (table["start"].between(0, table["time"]) & table["stop"].between(table["time"], 100)).all()
    for row in table.itertuples():
        own, others = run.pedigree.loc[[row.id, row.other], "species"]
        litter = len(events.query("kind == 'birth' and time == @row.time and other == @row.other"))
        assert row.title == (
            f"a {others} kills a {own}" if row.kind == "kill" else f"a {own} gives birth to {litter} young"
        )
    assert len(run.highlights("kill", count=10_000)) == (events["cause"] == "predation").sum()


def test_a_kill_s_film_shows_both_from_the_side(run, renderer):
    kill = run.highlights("kill").iloc[0]
    chase, pounce, _ = shots_of(run, kill, PLAIN)
    assert (chase.speed, pounce.start < kill["time"] < pounce.stop, pounce.speed < 1) == (1, True, True)
    for time in np.linspace(chase.start, kill["time"] + 2, 6):
        assert min(pixels_of(renderer, chase, time, kill[["id", "other"]])) > 20
    hunter = chase.source.track(kill["other"]).loc[: kill["time"]].iloc[-1]
    ahead = renderer.last_scene().view.axes[2, :2]
    assert abs(ahead @ hunter[["heading_x", "heading_y"]].to_numpy(float)) < 0.7


def test_a_birth_s_film_goes_from_the_mother_to_her_young(run, renderer):
    birth = run.highlights("birth").iloc[0]
    (shot,) = shots_of(run, birth, PLAIN)
    assert pixels_of(renderer, shot, shot.start, [birth["other"]])[0] > 50
    assert pixels_of(renderer, shot, shot.stop, [birth["id"]])[0] > 50


@pytest.mark.parametrize("time_scale", [600, 4])
def test_a_dance_s_film_shows_the_whole_trip(renderer, time_scale):
    small = {"world.size": 100, "world.lake_size": 40, "hives.colony.x": [30, 70], "hives.colony.y": [40, 60]}
    small |= {
        "hives.colony.bees": 40,
        "plants.oilseed_rape.area": [10, 10, 90, 90],
        "bees.time_scale": time_scale,
    }
    sim = ecosim.Simulation(ecosim.scenario("meadow").replace(small), seed=1)
    run = sim.run(seconds=40 + 2000 / time_scale, record=ecosim.Record(frames=None))
    dance, states = run.highlights().iloc[0], []
    assert len(run.dances.query("time == @dance.time and bee == @dance.id")) == 1
    for shot in shots_of(run, 0, PLAIN):
        middle = (shot.start + shot.stop) / 2
        assert pixels_of(renderer, shot, middle, [dance["id"]])[0] > 30
        states.append(shot.source.track(dance["id"])["state"].loc[:middle].iloc[-1])
    assert states[1:] == ["Foraging", "Returning", "Dancing"]


def test_wildlife_has_dated_highlights_that_can_be_filmed(tmp_path):
    run = small_island.run()
    table = run.highlights(count=1)
    assert set(table["kind"]) == {"kill", "birth"}
    assert list(table["date"]) == list(run.scenario.dates(table["time"]))
    for _, row in table.iterrows():
        with Image.open(run.save_highlight(tmp_path / f"{row['kind']}.gif", row, **TINY)) as film:
            assert 3 <= film.n_frames <= 6


@pytest.mark.parametrize("pedigree", [True, False])
def test_young_that_die_as_they_are_born_are_no_highlight(pedigree):
    load = {"species.moose.genome": {"chromosomes": 2, "load": {"loci": 200, "lethal_equivalents": 6}}}
    sim = ecosim.Simulation(small_island.scenario(**load), seed=1)
    run = sim.run(record=ecosim.Record(pedigree=pedigree, frames=None))
    born, stillborn = (
        set(run.events.query(which)["id"]) for which in ("kind == 'birth'", "cause == 'inbreeding'")
    )
    shown = set(run.highlights("birth", count=10_000)["id"])
    assert stillborn
    assert set() < shown <= born - stillborn


def test_titles_can_be_left_out(run, tmp_path):
    options = TINY | {"width": 160, "height": 90, "fps": 0.1}
    with (
        Image.open(run.save_highlight(tmp_path / "a.gif", **options)) as titled,
        Image.open(run.save_highlight(tmp_path / "b.gif", titles=False, **options)) as bare,
    ):
        whites = [
            (np.asarray(film.convert("RGB"))[70:, :70].min(axis=-1) > 225).mean() for film in (titled, bare)
        ]
    assert whites[0] > 0.2 > 0.02 > whites[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.highlights("kil"), "did you mean 'kill'"),
        (lambda run: run.highlights(count=0), "count must be"),
        (lambda run: run.save_highlight("a.mp4", 99), "highlight must be from 0 to .*, not 99"),
        (lambda run: run.save_highlight("a.mp4", run.highlights()), "one row of run.highlights"),
        (lambda run: run.save_highlight("a.avi"), "must end in .mp4 or .gif"),
        (lambda run: run.save_highlight("a.mp4", camera="top"), "camera must be a Camera"),
        (
            lambda run: ecosim.Simulation("forest").run(seconds=0.1).save_highlight("a.mp4"),
            "no kill, birth or",
        ),
        (lambda run: run.replay(0, 1, record=ecosim.Record(events=None)).highlights(), "Record.events"),
    ],
)
def test_what_cannot_be_filmed_is_named(run, tmp_path, monkeypatch, call, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ecosim.ScenarioError, match=message):
        call(run)
    assert not list(tmp_path.iterdir())


def test_the_command_lists_and_films(run, tmp_path, capsys):
    from ecosim.cli.highlights import highlights

    run.save(path := tmp_path / "run.h5")
    highlights(path, kind="birth")
    best = run.highlights("birth").iloc[0]
    assert capsys.readouterr().out.splitlines()[0].split() == f"0 {best['time']:g} s {best['title']}".split()
    highlights(path, tmp_path / "a.mp4", 1, "birth", **TINY)
    with pytest.raises(ecosim.OutputExistsError):
        highlights(path, tmp_path / "a.mp4", **TINY)


def test_a_run_with_hooks_is_filmed_with_them(tmp_path):
    hooks = [ecosim.every(lambda sim: sim.kill(sim.animals["id"].min()), seconds=20)]
    run = ecosim.Simulation("forest", seed=2).run(seconds=90, hooks=hooks, record=ecosim.Record(frames=None))
    with pytest.raises(ecosim.Error, match="hook"):
        run.save_highlight(tmp_path / "a.gif", **TINY)
    with Image.open(run.save_highlight(tmp_path / "a.gif", hooks=hooks, **TINY)) as film:
        assert film.n_frames > 3
