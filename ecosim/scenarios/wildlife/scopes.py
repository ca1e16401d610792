"""What the formulas of a species can read, beyond what any formula about an animal can."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ecosim._base._native import lib
from ecosim._base.units import LENGTH, PLAIN, Dimension
from ecosim.expressions.graph import Graph
from ecosim.expressions.values import Meaning, Names, Scope, Value
from ecosim.scenarios.vocabulary import Vocabulary

_OF_STEP = {"step_length": (lib.ES_GIVEN_STEP_LENGTH, LENGTH), "cos_turn": (lib.ES_GIVEN_COS_TURN, PLAIN)}
_IDS_APART = 2.0**40  # between the candidates of one animal, so that each has its own random numbers


def _others(names: Names, name: str) -> list[Meaning]:
    """The meanings that a name has apart from the column."""
    return [meaning for meaning in names.get(name, ()) if meaning.kind != "a column"]


def without(scope: Scope, columns: Iterable[str], reason: str) -> Scope:
    left = {name: _others(scope.names, name) for name in columns}
    names = {name: meanings for name, meanings in {**scope.names, **left}.items() if meanings}
    return replace(scope, names=names, absent={**scope.absent, **dict.fromkeys(left, reason)})


def with_values(scope: Scope, columns: Mapping[str, Value]) -> Scope:
    """Some columns' names stand for values that are computed on the spot."""

    def meanings(name: str) -> list[Meaning]:
        return [Meaning("a column", lambda: columns[name]), *_others(scope.names, name)]

    return replace(scope, names={**scope.names, **{name: meanings(name) for name in columns}})


def of_step(g: Graph, vocabulary: Vocabulary) -> Scope:
    """For `selection`: the leader, as if it stood at the end of a candidate step."""

    def given(name: str, index: int, dimension: Dimension = LENGTH) -> Meaning:
        value = Value(g.node("given", detail=index), dimension)
        return Meaning("the step's", lambda: vocabulary.labelled(name, value))

    ends = {"x": given("x", lib.ES_GIVEN_X), "y": given("y", lib.ES_GIVEN_Y)}
    scope = vocabulary.of_table_with(
        "animals", ends | {name: given(name, *_OF_STEP[name]) for name in _OF_STEP}
    )
    offset = g.node("multiply", g.node("given", detail=lib.ES_GIVEN_CANDIDATE), g.constant(_IDS_APART))
    own_id = Value(g.node("add", scope.row["id"].value().node, offset))
    crosses = vocabulary.crossing("crosses", g.node("given", detail=lib.ES_GIVEN_CROSSES))
    return replace(
        scope,
        row={**scope.row, "id": Meaning("", lambda: own_id)},
        crossings={**scope.crossings, "crosses": crosses},
    )
