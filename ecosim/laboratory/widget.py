"""The laboratory's widget: a form, the experiment that it starts, and the plots and events beside it."""

import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import traitlets

from ecosim._base.errors import Error, ScenarioWarning
from ecosim.laboratory import charts, cockpit, events, forms
from ecosim.laboratory.experiment import Experiment
from ecosim.laboratory.measures import History
from ecosim.laboratory.setups import OWN, Setup
from ecosim.laboratory.stage import LabStage
from ecosim.render import Style
from ecosim.runs.run import Run
from ecosim.scenarios import Scenario, ScenarioSource, presets
from ecosim.simulation import Simulation
from ecosim.viewer import readouts
from ecosim.viewer.screen import Screen
from ecosim.viewer.widget import HERE as VIEWER
from ecosim.viewer.widget import StageWidget, joined

if TYPE_CHECKING:
    import pandas as pd

_HERE = Path(__file__).parent
_PANEL_PERIOD = 0.5  # wall-clock seconds between two updates of the plots and events, while it plays


class Lab(StageWidget):
    """Set up a scenario, run it, change it and watch it, in a notebook. Make one with `ecosim.lab`."""

    _esm = joined(
        VIEWER / "stage.js", *(_HERE / name for name in ("panels.js", "form.js", "cockpit.js", "lab.js"))
    )
    _css = joined(VIEWER / "viewer.css", _HERE / "lab.css")
    _stage: LabStage

    form = traitlets.Dict().tag(sync=True)
    """The set-up, as the page shows it."""
    panels = traitlets.Dict().tag(sync=True)
    """The plots and the list of events."""
    plants = traitlets.Unicode().tag(sync=True)
    """The map of the plants, for whoever is a bee."""

    def __init__(self, setup: Setup, screen: Screen, style: Style | str, threads: int | None) -> None:
        self._setup, self._threads = setup, threads
        self._own = setup if setup.name == OWN else None
        self._kept: tuple[History, str] | None = None
        self._plots, self._event_kind, self._panels_due = ["", ""], "all", 0.0
        self._form: dict[str, Any] = {}
        self._notes = ""
        self._refusal: dict[str, Any] | None = None
        super().__init__(LabStage(Experiment(setup, threads), screen, style))

    @property
    def scenario(self) -> Scenario:
        """The present set-up. What was done by hand in the run on show is among its interventions."""
        return self._present().scenario

    @property
    def seed(self) -> int:
        """The seed of the present set-up."""
        return self._setup.seed

    @property
    def history(self) -> "pd.DataFrame":
        """All that can be plotted: a row for each time (s), and a column for each plot and line."""
        with self._lock:
            return self._stage.experiment.history.to_pandas()

    @property
    def kept(self) -> "pd.DataFrame | None":
        """The `history` of the run that was kept for comparison, or None."""
        return self._kept[0].to_pandas() if self._kept else None

    def set(self, changes: Mapping[str, Any], /) -> None:
        """Change any keys of the set-up, as the form does. A run that has begun goes on until `restart`."""
        with self._redrawing():
            self._take(self._setup.with_changes(changes))

    def restart(self, *, seed: int | None = None) -> None:
        """Drop the run on show, and go to time 0 of the set-up."""
        with self._redrawing():
            self._start(self._setup if seed is None else self._setup.with_seed(seed))

    def step(self, steps: int = 1) -> None:
        """Take steps from the time on show."""
        with self._redrawing():
            self._stage.on_step(steps)

    def keep(self) -> None:
        """Keep the plots of the run so far, to compare with the next. They replace those kept before."""
        with self._redrawing():
            self._on_keep()

    def to_toml(self) -> str:
        """The present set-up as a scenario file."""
        return self._present().to_toml()

    def to_python(self) -> str:
        """The present set-up as a program."""
        return self._present().to_python()

    def fork(self) -> Simulation:
        """A simulation of your own, in the state on show."""
        with self._lock:
            return self._stage.experiment.shown.fork()

    def run(self, **options: Any) -> Run:
        """Simulate the run on show again from its start, and record it. Options go to `Simulation.run`."""
        with self._lock:
            experiment = self._stage.experiment
            setup, end = experiment.as_setup(), experiment.newest.time
        if not options.keys() & {"seconds", "duration", "until"}:
            options["until"] = end
        with Simulation(setup.scenario, seed=setup.seed, threads=self._threads) as sim:
            return sim.run(**options)

    def close(self) -> None:
        """Remove the widget, and free its renderer and its simulation."""
        if "_stage" in self.__dict__:
            self._stage.experiment.close()
        super().close()

    @property
    def _is_pending(self) -> bool:
        running = self._stage.experiment.setup
        return (self._setup.seed, self._setup.scenario) != (running.seed, running.scenario)

    def _present(self) -> Setup:
        with self._lock:
            return self._setup if self._is_pending else self._stage.experiment.as_setup()

    def _take(self, setup: Setup) -> None:
        if self._stage.experiment.has_begun:
            self._setup, self._form = setup, {}
        else:
            self._start(setup)

    def _start(self, setup: Setup) -> None:
        old, experiment = self._stage, Experiment(setup, self._threads)
        self._stage = LabStage(experiment, old.screen, old.style.replace(color_by=None, trails=0))
        self._stage.take_view_of(old)
        self._setup, self._form = setup, {}
        old.experiment.close()

    def _act(self, action: str, values: list[Any]) -> None:
        """A warning would go to a log that nobody reads, so the page shows it."""
        if action not in ("tick", "hold", "settle"):
            self._panels_due = 0
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ScenarioWarning)
            (getattr(self, f"_on_{action}", None) or getattr(self._stage, f"on_{action}"))(*values)
        if caught or action in ("preset", "field", "restart"):
            self._notes = "\n".join(dict.fromkeys(str(one.message) for one in caught))

    def _on_preset(self, name: str) -> None:
        seed, self._refusal = self._setup.seed, None
        self._take(self._own.with_seed(seed) if self._own and name == OWN else Setup.of(name, seed))

    def _on_field(self, key: str, text: str) -> None:
        """A refusal stays until the next entry, since a click on Start may have ended this one."""
        setup, value, self._refusal = self._setup, forms.value_of(key, text), None
        try:
            self._take(setup.with_seed(value) if key == "seed" else setup.with_changes({key: value}))
        except Error as error:
            number = next(self._requests)  # so that the page also puts the field back a second time
            self._form, self._refusal = {}, {"key": key, "text": str(error), "number": number}

    def _on_restart(self) -> None:
        self._start(self._setup)

    def _on_keep(self) -> None:
        experiment = self._stage.experiment
        self._kept = experiment.history.copy(), experiment.summary()

    def _on_forget(self) -> None:
        self._kept = None

    def _on_copy(self, language: str) -> None:
        self.send({"copy": self.to_toml() if language == "TOML" else self.to_python()})

    def _on_plot(self, index: int, title: str) -> None:
        self._plots[index] = title

    def _on_events(self, kind: str) -> None:
        self._event_kind = kind

    def _news(self, *, moving: bool) -> dict[str, Any]:
        traits = super()._news(moving=moving)
        self._form = self._form or self._form_of(self._setup)
        traits["form"] = self._form
        traits["readout"]["notes"] = self._notes
        if not self._stage.playing or time.monotonic() >= self._panels_due:
            traits["panels"] = self._charts() | self._events()
            self._panels_due = time.monotonic() + _PANEL_PERIOD
            traits["plants"] = cockpit.plant_map(self._stage.state) if self._stage.pilot else ""
        return traits

    def _form_of(self, setup: Setup) -> dict[str, Any]:
        return forms.tables_of(setup.scenario) | {
            "presets": [OWN] * bool(self._own) + presets(),
            "preset": setup.name,
            "description": setup.scenario.description,
            "seed": str(setup.seed),  # JavaScript would round a large one
            "pending": self._is_pending,
            "refusal": self._refusal,
        }

    def _charts(self) -> dict[str, Any]:
        history = self._stage.experiment.history
        titles = charts.titles(history)
        usual = [*titles[:1], *titles[2:3]]
        shown = [
            title if title in titles else other for title, other in zip(self._plots, usual, strict=False)
        ]
        kept, summary = self._kept or (None, "")
        if kept and kept.scenario.model == history.scenario.model:
            summary = f"Dashed: {summary}"
        elif kept:  # seconds and years fit on no one axis
            kept, summary = None, f"Kept, but not drawn beside another model: {summary}"
        return {
            "titles": titles,
            "charts": [charts.chart(title, history, kept) for title in shown],
            "kept": summary,
        }

    def _events(self) -> dict[str, Any]:
        scenario = self._stage.scenario
        kinds = ["all", *events.kinds_in(scenario)]
        kind = self._event_kind if self._event_kind in kinds else "all"
        listed = [
            [event.number, f"{readouts.clock_text(scenario, event.time)}: {event.text}"]
            for event in self._stage.experiment.events.latest(kind)
        ]
        return {"kinds": kinds, "kind": kind, "events": listed}


def lab(
    scenario: ScenarioSource = "forest",
    *,
    seed: int = 1,
    width: int = 800,
    height: int = 450,
    style: Style | str = "fast",
    threads: int | None = None,
) -> Lab:
    """Open a laboratory for a scenario; end a notebook's cell with it to show it.

    Args:
        scenario: a preset's name, a TOML file, a dict or a `Scenario`.
        width, height: of the picture, in pixels.
        style: a `Style` or a preset's name.
        threads: the most that a step uses.
    """
    return Lab(Setup.of(scenario, seed), Screen(width, height), style, threads)
