from contextlib import closing

import numpy as np
import pytest
from lab_tools import ask, check_copies, counters, small_lab
from worlds import meadow

import ecosim
from ecosim.laboratory import charts, forms, measures


@pytest.fixture
def lab():
    with closing(small_lab("forest")) as lab:
        yield lab


def fields(form):
    rows = (row for part in ("setup", "genes") for table in form[part] for row in table["rows"])
    return {field["key"]: field["value"] for _, row in rows for field in row if field}


def test_it_steps_as_a_simulation_does_and_counts_what_the_thesis_counts(lab):
    twin = ecosim.Simulation("forest", seed=1)
    ask(lab, ["step"], ["play", True], ["tick", 0.25], ["play", False])
    assert lab.time == 0.4  # a pause ends on a step
    lab.step(996)
    twin.step(1000)
    assert lab.fork().digest() == twin.digest()
    food = {"berries": twin.bushes["berries"].sum(), "carrots": len(twin.carrots)}
    expected = twin.counts() | twin.totals() | food | {"all animals": len(twin.animals)}
    assert counters(lab).items() >= {name: f"{count:.0f}" for name, count in expected.items()}.items()
    recorded = ecosim.Simulation("forest", seed=1).run(seconds=100).populations
    assert np.array_equal(lab.history["animals"].loc[recorded.index], recorded)
    speeds = twin.animals["speed"][twin.animals.is_("species", "wolf")]
    assert lab.history["mean speed", "wolf"].iloc[-1] == pytest.approx(speeds.mean())


def test_a_change_takes_effect_at_once_before_the_start_and_else_at_a_restart(lab):
    ask(lab, ["field", "species.wolf.count", "3"])
    assert (counters(lab)["wolf"], lab.form["pending"]) == ("3", False)
    ask(lab, ["step"], ["field", "species.wolf.count", "5"], ["field", "seed", str(2**64 - 1)])
    assert (counters(lab)["wolf"], lab.form["pending"]) == ("3", True)
    ask(lab, ["restart"])
    assert (counters(lab)["wolf"], lab.time, lab.fork().seed) == ("5", 0, 2**64 - 1)


@pytest.mark.parametrize(
    ("key", "text"),
    [
        *(("species.wolf.count", text) for text in ("-1", "1,000", "9" * 5000, "[" * 3000)),
        ("species.wolf.genes.speed.values", "<b>"),
        ("seed", "1.5"),
        ("seed", ""),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_entry_is_named_and_changes_nothing(lab, key, text):
    before = lab.scenario, lab.seed
    ask(lab, ["field", key, text], ["restart"], ["play", True])
    assert (lab.scenario, lab.seed) == before
    assert lab.form["refusal"]["key"] == key
    assert key in lab.form["refusal"]["text"]
    ask(lab, ["field", "seed", "2"])
    assert lab.form["refusal"] is None


@pytest.mark.parametrize(
    ("key", "text", "shown"),
    [
        ("mutation_rate", ".5", "0.5"),
        ("count", "007", "7"),
        ("genes.speed.values", "[2.5, 3.,]", "2.5, 3"),
        ("genes.speed.values", "9 km/h, 3 m/s", "2.5, 3"),
    ],
)
def test_numbers_are_read_as_people_type_them(lab, key, text, shown):
    ask(lab, ["field", f"species.wolf.{key}", text])
    assert fields(lab.form)[f"species.wolf.{key}"] == shown


def test_a_later_change_overrules_one_to_its_whole_table(lab, tmp_path):
    for changes in ({"species.wolf.count": 3}, {"species.wolf": None}, {"species.wolf.count": 4}):
        lab.set(changes)
    assert counters(lab)["wolf"] == "4"
    check_copies(lab, tmp_path)


@pytest.mark.filterwarnings("ignore::ecosim.ScenarioWarning")
@pytest.mark.parametrize("preset", ["forest", "balanced", "thesis-4-21-bears", "pollination", "hare-lynx"])
def test_each_field_shows_the_value_that_holds(preset):
    """Typing back what it shows gives the same world."""
    scenario = ecosim.scenario(preset)
    shown = fields(forms.tables_of(scenario))
    typed = scenario.replace({key: forms.value_of(key, text) for key, text in shown.items()})
    first, second = (ecosim.Simulation(one, seed=1) for one in (scenario, typed))
    first.step(5)
    second.step(5)
    assert len(shown) > 3
    assert first.digest() == second.digest()


def test_gene_sets_and_mutation_are_set_for_each_species(lab):
    ask(lab, ["field", "species.rabbit.founders", "single"], ["field", "species.deer.mutation_rate", "0.5"])
    ask(lab, ["field", "species.wolf.genes.speed.values", "2.5, 3.5"])
    animals = lab.fork().animals
    speeds = {name: set(animals["speed"][animals.is_("species", name)]) for name in ("rabbit", "wolf")}
    assert (len(speeds["rabbit"]), speeds["wolf"]) == (1, {2.5, 3.5})
    assert (lab.scenario.species["deer"].mutation_rate, lab.scenario.mutation_rate) == (0.5, 0)
    assert "species.rabbit.genes.speed.single" in fields(lab.form)


def test_the_graphics_settings_change_the_picture(lab):
    ask(lab, ["next", 1])
    for action in [*(["antialias", method] for method in ("fxaa", "smaa", "taa")), ["occlusion", 100]]:
        before = lab.picture
        ask(lab, action)
        assert lab.picture != before
    assert ask(lab, ["restart"]).items() >= {"antialias": "taa", "occlusion": 100}.items()


def test_a_click_adds_an_animal_under_the_pointer_and_another_removes_it(lab):
    ask(lab, ["switch", "trees", False], ["zoom", 0.1], ["tool", "add bear"])
    ask(lab, ["pick", 0.4, 0.7], error="it is water")
    ask(lab, ["pan", 0, -0.8])
    ask(lab, ["tool", "add bear"], ["pick", 0.4, 0.7])
    animals = lab.fork().animals
    assert lab._stage.screen.project(animals.points(animals["id"] == 104))[0] == pytest.approx(
        (0.4, 0.7), abs=0.01
    )
    ask(lab, ["tool", "remove"], ["pick", 0.4, 0.7])
    assert (counters(lab)["bear"], counters(lab)["carcasses"]) == ("4", "0")
    ask(lab, ["home"])
    ask(lab, ["pick", 0, 0], error="nothing there")
    ask(lab, ["tool", "add bear"], ["pick", 0, 0], error="no ground")


def test_a_click_finds_the_ground_as_it_is_drawn():
    with closing(small_lab("forest", style=ecosim.Style(exaggeration=6))) as lab:
        ask(lab, ["tool", "add bear"], ["pick", 0.55, 0.6])
        animals = lab.fork().animals
        (place,) = lab._stage.screen.project(animals.points(animals["id"] == 104))
        assert place == pytest.approx((0.55, 0.6), abs=0.01)


def test_a_restart_keeps_the_range_of_the_colours():
    style = ecosim.Style(color_by="hunger", color_range=(0, 5))
    with closing(small_lab("forest", style=style)) as lab:
        lab.restart()
        assert (lab.style.color_by, lab.style.color_range) == ("hunger", (0, 5))


def test_the_events_are_those_of_a_run_and_a_jump_shows_the_past_exactly(lab):
    lab.step(100)
    ask(lab, ["tool", "add wolf"], ["pick", 0.5, 0.7])
    lab.step(1400)
    ask(lab, ["events", "kills"])
    newest, run = lab.fork().digest(), lab.run()
    kills = run.events.query("cause == 'predation'")[::-1]
    assert len(lab.panels["events"]) == len(kills) > 3
    for (_, text), kill in zip(lab.panels["events"], kills.itertuples(), strict=True):
        assert text.startswith(f"{kill.time:.1f} s: ")
        assert text.endswith(f" {kill.other} kills {kill.species} {kill.id}")
    ask(lab, ["jump", lab.panels["events"][2][0]])
    twin = ecosim.Simulation(lab.scenario, seed=1)
    twin.step(round(kills["time"].iloc[2] / 0.1) - 1)
    assert (lab.selected, lab.fork().digest()) == (kills["id"].iloc[2], twin.digest())
    ask(lab, ["delete"], error="the past cannot be changed")
    for time in (9.9, 10, 10.1, 3, 12):  # around the step of the click
        lab.seek(time)
        assert counters(lab)["wolf"] == ("22" if time >= 10 else "21")
    lab.seek(150)
    assert lab.fork().digest() == newest


def test_a_kept_run_stays_as_it_was_and_is_drawn_beside_the_next(lab):
    lab.step(50)
    lab.keep()
    kept = lab.history
    lab.step(10)
    lab.restart(seed=2)
    assert lab.kept.equals(kept)
    assert lab.panels["kept"] == "Dashed: forest, seed 1"
    assert [line["kept"] for line in lab.panels["charts"][0]["lines"]] == [False] * 4 + [True] * 4
    ask(lab, ["preset", "red-deer"])
    assert [line["kept"] for line in lab.panels["charts"][0]["lines"]] == [False]
    assert "not drawn" in lab.panels["kept"]


@pytest.mark.parametrize(
    ("title", "height"), [("animals", 69 / 80), ("animals, log scale", np.log10(69) / 2)]
)
def test_a_line_lies_where_its_axes_say(lab, title, height):
    lab.step(15)
    chart = charts.chart(title, lab._stage.experiment.history, None)
    assert (chart["x"][-1], chart["y"][-1]) == ([1, "1.5 s"], [1, "100" if "log" in title else "80"])
    right, down = chart["lines"][0]["path"].rpartition("L")[2].split()
    assert (int(right), int(down)) == pytest.approx((1000, 1000 * (1 - height)), abs=1)


def test_a_long_history_is_thinned_evenly(lab, monkeypatch):
    monkeypatch.setattr(measures, "_MOST_SAMPLES", 20)
    lab.step(128)
    assert lab.history.index.tolist() == pytest.approx(np.arange(0, 129, 8) * 0.1)
    lab.step(3)
    ask(lab, ["step", 8], ["next", 1], ["delete"], ["keep"])
    assert lab.kept.index[-3:].tolist() == pytest.approx([12.8, 13.6, 13.9])  # it ends where the counters are
    assert lab.kept["animals"].iloc[-1].to_dict() == lab.fork().counts()


OWN = {"base": "testing-ground", "world.ground": meadow(60), "columns.size": {"heritable": True}}


@pytest.mark.parametrize(
    ("scenario", "changes", "species"),
    [
        ("forest", {"species.deer.founders": "single", "species.wolf.mutation_rate": 0.5}, "deer"),
        ("balanced", {"food.grass.capacity": None}, "carrots"),
        ("island", {"parameters.search": 9, "species.moose.count": 200}, "wolf"),
        ("reintroduction", {"species.elk.count": 100}, "wolf"),
        (OWN, {"duration": 1, "interventions": [{"at": 2, "spawn": {"species": "deer"}}]}, "wolf"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore::ecosim.ScenarioWarning")
def test_what_is_copied_gives_the_same_run(scenario, changes, species, tmp_path):
    with closing(small_lab(scenario, seed=7)) as lab:
        lab.set(changes)
        check_copies(lab, tmp_path)
        for steps in (0, 7, 13):
            lab.step(steps)
            ask(lab, ["home"])
            ask(lab, ["tool", f"add {species}"], ["pick", 0.5, 0.55], ["next", 3], ["delete"])
        lab.step(20)
        check_copies(lab, tmp_path)
        assert lab.run().populations.iloc[-1].to_dict() == lab.fork().counts()
        assert lab.scenario.duration >= lab.time


def test_a_scenario_that_came_from_a_preset_is_copied_as_its_changes(tmp_path):
    own = ecosim.scenario("testing-ground").replace({"species.wolf.count": 4, "species.wolf.pause": 2.5})
    with closing(small_lab(own)) as lab:
        lines = lab.to_toml().splitlines()[1:]
        assert lines == ['base = "testing-ground"', "species.wolf.count = 4", "species.wolf.pause = 2.5"]
        check_copies(lab, tmp_path)
        lab.set({"description": "a lesson"})
        assert "base = " not in lab.to_toml()
        check_copies(lab, tmp_path)


def test_a_click_is_copied_in_the_coordinates_of_the_map(tmp_path):
    header = "ncols 40\nnrows 40\nxllcorner 500000\nyllcorner 4000000\ncellsize 3\n"
    (tmp_path / "hill.asc").write_text(header + "5 " * 1600)
    world = {"elevation": str(tmp_path / "hill.asc"), "coordinates": "map"}
    with closing(small_lab({"model": "wildlife", "world": world, "species.deer.count": 2})) as lab:
        ask(lab, ["tool", "add deer"], ["pick", 0.5, 0.5])
        assert 500_000 < lab.scenario.interventions[0].spawn.x[0] < 500_120
        check_copies(lab, tmp_path)


def test_the_page_is_told_of_a_warning_and_of_a_limit(lab):
    assert "thirst" in ask(lab, ["field", "world.water", "0"])["notes"]
    lab.set({"world.water": 0.1, "max_animals": 104})
    ask(lab, ["play", True], ["step", 5000], error="max_animals")
    assert int(counters(lab)["all animals"]) == lab.history["animals"].iloc[-1].sum() > 104


def test_bad_arguments_are_named(lab):
    for call, words in [
        (lambda: ecosim.lab("forrest"), "forest"),
        (lambda: ecosim.lab(width=0), "width"),
        (lambda: lab.set("wolves"), "must be a dict"),
        (lambda: lab.step(-1), "steps"),
        (lambda: lab.restart(seed=-1), "seed"),
    ]:
        with pytest.raises(ecosim.Error, match=words):
            call()
