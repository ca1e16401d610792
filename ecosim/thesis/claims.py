"""What the thesis reports, each as a number that can be measured and the range that would bear it out."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ecosim.analysis import Estimate, mean_of, share_of
from ecosim.thesis.experiments import LATE, MOST_CHANGE, Outcome

REPRODUCED, CONTRADICTED, UNDECIDED = "reproduced", "not reproduced", "undecided"
_ABOVE, _BELOW = (0.0, math.inf), (-math.inf, 0.0)


@dataclass(frozen=True)
class Claim:
    """`values` takes an `Outcome` for each of `presets`, and gives a number or a truth for each replicate."""

    figure: str
    text: str
    measure: str
    presets: tuple[str, ...]
    values: Callable[..., Any]
    needs: tuple[float, float] | None
    """The open range that the whole interval must lie in; None for a control, which should include 0."""

    def estimate(self, *outcomes: Outcome) -> Estimate:
        values = self.values(*outcomes)
        return share_of(values) if values.dtype == bool else mean_of(values)

    def verdict(self, estimate: Estimate) -> str:
        if math.isnan(estimate.low):
            return UNDECIDED
        if self.needs is None:
            return "as drift" if estimate.low <= 0 <= estimate.high else "not as drift"
        low, high = self.needs
        if low < estimate.low and estimate.high < high:
            return REPRODUCED
        return CONTRADICTED if estimate.high <= low or estimate.low >= high else UNDECIDED

    @property
    def criterion(self) -> str:
        if self.needs is None:
            return "includes 0"
        low, high = self.needs
        return (
            f"> {low:g}"
            if high == math.inf
            else f"< {high:g}"
            if low == -math.inf
            else f"{low:g} to {high:g}"
        )


def _late_growth(o: Outcome) -> Any:
    rabbits = o.count()
    return 100 * (rabbits[..., -1] / rabbits.sel(time=float(rabbits["time"][-1]) - LATE) - 1)


def _overshoot(o: Outcome) -> Any:
    peak = o.count().max("time")
    return 100 * (peak - o.late().clip(min=o.founders())) / peak


def _rabbits_grow(figure: str, text: str, preset: str) -> Claim:
    return Claim(
        figure, text, "late rabbits − founders", (preset,), lambda o: o.late() - o.founders(), _ABOVE
    )


def _late_gap(figure: str, text: str, first: str, second: str) -> Claim:
    measure = f"late rabbits, {first} − {second}".replace("4-", "4.")
    return Claim(figure, text, measure, (first, second), lambda a, b: a.late() - b.late(), _BELOW)


def _trend(species: str, text: str, needs: tuple[float, float]) -> Claim:
    return Claim("4.15", text, f"{species}, end − start", ("4-15",), lambda o: o.change(species), needs)


def _wolves_die_out(figure: str, preset: str) -> Claim:
    measure = "share of seeds with no wolf at the end"
    return Claim(
        figure,
        "wolves die out",
        measure,
        (preset,),
        lambda o: o.extinction("wolf").notnull(),
        (0.5, math.inf),
    )


def _gene_gap(
    figure: str, text: str, gene: str, presets: tuple[str, str], needs: tuple[float, float] | None
) -> Claim:
    first, second = (preset.rpartition("-")[2] for preset in presets)
    measure, name = f"final mean {gene}, {first} − {second}", gene.split()[0]
    return Claim(figure, text, measure, presets, lambda a, b: a.gene(name) - b.gene(name), needs)


def _control(figure: str, presets: tuple[str, str]) -> Claim:
    return _gene_gap(figure, "control: a neutral marker only drifts", "marker", presets, None)


_FOOD, _PREDATORS = ("4-17-sparse", "4-17-abundant"), ("4-21-wolves", "4-21-bears")

CLAIMS = (
    _rabbits_grow("4.10", "rabbits increase", "4-10"),
    Claim(
        "4.10", "they reach a ceiling", f"growth in the last {LATE} s (%)", ("4-10",), _late_growth, (-10, 10)
    ),
    Claim("4.10", "most deaths are by starvation", "starved (%)", ("4-10",), Outcome.starved, (50, math.inf)),
    Claim(
        "4.11",
        "rabbits overshoot",
        "peak above both founders and late rabbits (% of peak)",
        ("4-11",),
        _overshoot,
        (10, math.inf),
    ),
    _late_gap("4.11", "less food lowers the ceiling", "4-11", "4-10"),
    Claim(
        "4.11",
        "a larger share starves",
        "starved (%), 4.11 − 4.10",
        ("4-11", "4-10"),
        lambda a, b: a.starved() - b.starved(),
        _ABOVE,
    ),
    Claim(
        "4.12",
        "food keeps increasing",
        "berries, 1000 s − 500 s",
        ("4-11",),
        lambda o: o.data["berries"].sel(time=1000) - o.data["berries"].sel(time=500),
        _ABOVE,
    ),
    _late_gap("4.13", "wolves mean fewer rabbits", "4-13", "4-11"),
    _wolves_die_out("4.14", "4-14"),
    _rabbits_grow("4.14", "rabbits thrive", "4-14"),
    _trend("rabbit", "rabbits fall", _BELOW),
    _trend("deer", "deer fall", _BELOW),
    _trend("wolf", "wolves fall", _BELOW),
    _trend("bear", "bears rise", _ABOVE),
    Claim(
        "4.16",
        "steadier than 4.15",
        f"doublings or halvings from the start, up to {MOST_CHANGE}-fold, 4.16 − 4.15",
        ("4-16", "4-15"),
        lambda a, b: a.unsteadiness() - b.unsteadiness(),
        _BELOW,
    ),
    _gene_gap("4.17", "plenty favours low speed", "speed (m/s)", _FOOD, _ABOVE),
    _gene_gap("4.18", "sparse food favours short vision", "vision (m)", _FOOD, _BELOW),
    _gene_gap("4.19", "sparse food favours long gestation", "gestation (s)", _FOOD, _ABOVE),
    _control("4.17", _FOOD),
    _wolves_die_out("4.20", "4-20-wolves"),
    Claim(
        "4.20",
        "they do so near 1000 s",
        "share of seeds in which the last dies at 500 to 1500 s",
        ("4-20-wolves",),
        lambda o: abs(o.extinction("wolf") - 1000) <= 500,
        (0.5, math.inf),
    ),
    _control("4.20", ("4-20-wolves", "4-20-alone")),
    _gene_gap("4.21", "rabbits end slower with wolves than with bears", "speed (m/s)", _PREDATORS, _BELOW),
    _control("4.21", _PREDATORS),
)
