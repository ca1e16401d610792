"""Words for the keys and measures of a sweep, such as "Wolf pause (s)" for `species.wolf.pause`."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ecosim._base.errors import ScenarioError, brief
from ecosim.analysis.choices import known_name
from ecosim.analysis.series import series_units
from ecosim.plots.axes import with_unit
from ecosim.plots.sweep_units import shown_unit
from ecosim.scenarios.reference import unit_of_gene, unit_of_key

if TYPE_CHECKING:
    from ecosim.sweeps.results import Sweep

Labels = Mapping[str, str] | None

# A key or a column, with * for a name, and its words. The first that fits is taken.
_KEYS = {
    "species.*.count": "{} count at the start",
    "species.*.genes.*": "{} {}",
    "species.*.genes.*.values": "{} {}",
    "species.*.hunts.*.*": "{} hunting {}: {}",
    "species.*.energy.grazes.*": "{} grazing: {}",
    "species.*.*.*": "{} {}: {}",
    "species.*.*.*.*": "{} {}: {} {}",
    "food.*.count": "number of {}",
    "food.*.*": "{}: {}",
    "hives.*.count": "number of hives ({})",
    "hives.*.x": "{}: x",
    "hives.*.y": "{}: y",
    "hives.*.*": "{}: {} in a hive",
    "plants.*.count": "number of {} plants",
    "bees.*": "bee {}",
    "world.water": "share of water",
    "dt": "time step",
}
_MEASURES = {
    "end_time": ("length of the run", "s"),
    "population.*": ("{} population", "animals"),
    "final_population.*": ("final {} population", "animals"),
    "extinction_time.*": ("time to {} extinction", "s"),
    "births.*": ("{} births", "animals"),
    "deaths.*.*": ("{} deaths: {}", "animals"),
    "named_deaths.*.*": ("{} deaths: {}", "animals"),
    "gene_mean.*.*": ("mean {} {}", ""),
    "final_gene_mean.*.*": ("final mean {} {}", ""),
    "series.*": ("{}", ""),
    "final_series.*": ("{} at the end", ""),
}
# What stands under these speaks for itself.
_SILENT = ("species", "parameters", "food", "forage", "layers", "drivers", "rules", "plants", "world")


def value_text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _names(pattern: str, column: str) -> list[str] | None:
    """The parts of the column that stand for the pattern's stars; None if it does not fit."""
    wanted, parts = pattern.split("."), column.split(".")
    pairs = list(zip(wanted, parts, strict=False))
    fits = len(wanted) == len(parts) and all(one in ("*", part) for one, part in pairs)
    return [part for one, part in pairs if one == "*"] if fits else None


def _sentence(words: str) -> str:
    """A symbol such as `k` or `pH` keeps its case."""
    first = words.partition(" ")[0]
    return words[0].upper() + words[1:] if len(first) > 1 and first.islower() else words


def _key_words(key: str) -> str:
    for pattern, words in _KEYS.items():
        if (names := _names(pattern, key)) is not None:
            return words.format(*names)
    first, *rest = key.split(".")
    return " ".join(rest if rest and first in _SILENT else [first, *rest])


class Words:
    """The labels of one plot. Those that the user gives stand as they are, with no unit added."""

    def __init__(self, results: "Sweep", labels: Labels = None) -> None:
        self._results = results
        if labels is None:
            labels = {}
        if not isinstance(labels, Mapping) or not all(isinstance(text, str) for text in labels.values()):
            raise ScenarioError(
                f'labels must be a dict such as {{"species.wolf.count": "Wolves"}}, not {brief(labels)}'
            )
        if labels:
            known = [*results.to_pandas().columns, *results.contents.measures(), "risk"]
            for name in labels:
                known_name("key or measure in labels", name, list(dict.fromkeys(known)))
        self.given = dict(labels)

    def label(self, column: str) -> str:
        """Of a parameter, or of a column of the table of runs."""
        return with_unit(*self._opening(column))

    def name(self, column: str) -> str:
        """Without the unit, for the middle of a sentence."""
        return self._parts(column)[0]

    def setting(self, key: str, value: Any) -> str:
        """As in "Wolf pause = 5 s". The value is in the unit that plots show."""
        words, unit = self._opening(key)
        return f"{words} = {value_text(value)} {'' if isinstance(value, str) else unit}".rstrip()

    @cached_property
    def _own(self) -> set[str]:
        return self._results.contents.own_measures()

    def _opening(self, column: str) -> tuple[str, str]:
        words, unit = self._parts(column)
        return words if column in self.given else _sentence(words), unit

    def _parts(self, column: str) -> tuple[str, str]:
        if column in self.given:
            return self.given[column], ""
        is_key = column in self._results.parameters
        words, unit = (_key_words(column), unit_of_key(column)) if is_key else self._measure(column)
        if is_key and self._results.design[column].dtype.kind not in "iuf":
            unit = ""  # formulas name their own
        return words.replace("_", " "), shown_unit(self._results, column) or unit

    def _measure(self, column: str) -> tuple[str, str]:
        group = column.partition(".")[0]
        for pattern, (words, unit) in _MEASURES.items():
            if (names := _names(pattern, column)) is None or group in self._own:
                continue
            if group.endswith("gene_mean"):
                unit = unit_of_gene(names[1])
            elif group.endswith("series"):
                unit = series_units(self._results.scenario).get(names[0], "")
            return words.format(*names), unit
        return column.replace(".", ": "), ""
