"""The keys that C declares, as fields of the schema."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import GenericAlias
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, StrictBool, create_model

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim.scenarios.fields import Area, Real, Section, Span, Whole, key, within
from ecosim.tables.declarations import MODEL_CODES, suits

S = TypeVar("S", bound=Section)


@dataclass(frozen=True)
class Parameter:
    """An `es_parameter_info`."""

    info: Any
    labels: tuple[str, ...]
    no_limit_if_unset: bool

    @classmethod
    def of(cls, info: Any) -> "Parameter":
        labels = _native.text(info.labels)
        return cls(info, tuple(labels.split(",")) if labels else (), info.unset == lib.ES_UNSET_NO_LIMIT)


SECTIONS = {
    _native.text(section.name): {
        _native.text(info.name): Parameter.of(info) for info in _native.named_rows(section.parameters)
    }
    for section in _native.listed(lib.es_declared_section)
}
"""In the order of their numbers in C."""
OF_MODEL = {
    model: dict.fromkeys(
        _native.text(one.name) for one in _native.listed(lib.es_declared_section) if suits(one.only, model)
    )
    for model in MODEL_CODES
}
"""The names of each model's sections."""


class Numbers(Section):
    """A section to which `with_parameters` adds keys."""

    model_config = ConfigDict(defer_build=True)  # only the finished section needs a validator

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def _kind(parameter: Parameter) -> tuple[Any, Callable[[float], Any]]:
    """The type of one value, and what makes one from a double."""
    info = parameter.info
    if parameter.labels:
        return Literal[parameter.labels], lambda code: parameter.labels[int(code)]
    if info.type == lib.ES_BOOL:
        return StrictBool, bool
    bounds = within(info.low, info.high or lib.ES_MAX_PARAMETER)
    is_whole = info.type in (lib.ES_I32, lib.ES_I64)
    return (Annotated[Whole, bounds], int) if is_whole else (Annotated[Real, bounds], float)


def _field(parameter: Parameter) -> tuple[Any, Any]:
    info = parameter.info
    kind, convert = _kind(parameter)
    default: Any = tuple(map(convert, info.initial[0 : info.width]))
    if info.width == 1:
        default = default[0]
    elif info.form == lib.ES_FORM_PLAIN:
        kind = GenericAlias(tuple, (kind,) * info.width)
    else:
        kind = Span[kind] if info.form == lib.ES_FORM_SPAN else Area  # type: ignore[valid-type, misc]
    if info.unset == lib.ES_UNSET_REFUSED:
        default = ...
    elif info.unset != lib.ES_UNSET_INITIAL:
        kind, default = kind | None, None
    advice = None if info.start_only == _native.NULL else _native.text(info.start_only)
    return kind, key(default, _native.text(info.meaning), _native.text(info.unit), start_only=advice)


def with_fields(fields: dict[str, Any], first: Sequence[str] = ()) -> Callable[[type[S]], type[S]]:
    """A decorator that puts more fields before a section's own. Those named `first` lead, in that order."""
    ordered: dict[str, Any] = dict.fromkeys(first, (Any, None)) | fields

    def extend(section: type[S]) -> type[S]:
        base = create_model(f"_{section.__name__}Fields", __base__=Numbers, **ordered)
        names = {"__module__": section.__module__, "__doc__": section.__doc__}
        return type(
            section.__name__, (section, base), names | {"model_config": ConfigDict(defer_build=False)}
        )

    return extend


def fields_of(name: str) -> dict[str, Any]:
    """The type and field of each key of the C section of that name."""
    return {own: _field(parameter) for own, parameter in SECTIONS[name].items()}


def with_parameters(name: str, first: Sequence[str] = ()) -> Callable[[type[S]], type[S]]:
    """As `with_fields`, with the keys of the C section of that name."""
    return with_fields(fields_of(name), first)
