"""Checks input with pydantic, and words its faults as ecosim's messages."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from pydantic import GetPydanticSchema, TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError, core_schema

from ecosim._base.errors import ScenarioError, brief, shortened, suggest

T = TypeVar("T")


def problem(key: str, reason: str) -> PydanticCustomError:
    """An error at a key below the value that is being checked; an empty key means the value itself."""
    return PydanticCustomError("ecosim", "{reason}", {"key": key, "reason": reason})


def must_be(wanted: str) -> GetPydanticSchema:
    """An annotation that reports any fault found by those before it as "must be `wanted`"."""
    return GetPydanticSchema(
        lambda kind, schema_of: core_schema.custom_error_schema(
            schema_of(kind), "must_be", custom_error_message=f"must be {wanted}"
        )
    )


def refuse_unknown_keys(values: T, known: Collection[str]) -> T:
    """A validator. Unlike pydantic's own refusal, it suggests the nearest key."""
    for name in values if isinstance(values, Mapping) else ():
        if name not in known:
            raise problem(str(name), f"unknown key; {suggest(name, known)}")
    return values


def checked(kind: TypeAdapter[T], value: object, name: str = "", context: Any = None) -> T:
    """Return `value` as its kind, or raise a `ScenarioError`. Validators get `context`."""
    try:
        return kind.validate_python(value, context=context)
    except ValidationError as error:
        raise ScenarioError(explain(error, name)) from None


def explain(error: ValidationError, name: str = "") -> str:
    """The first fault, after the name of the argument or else its dotted key."""
    fault = error.errors()[0]
    if name:
        return f"{name} {_reason(fault)}"
    key = shortened(_key(fault))
    return f"{key}: {_reason(fault)}" if key else _reason(fault)


def _key(fault: Any) -> str:
    path = [part for part in fault["loc"] if isinstance(part, str)]
    if len(fault["loc"]) > 1 and isinstance(fault["loc"][1], int):  # one of a list of tables
        path[0] += f"[{fault['loc'][1]}]"
    if fault["type"] == "ecosim":
        path.append(fault["ctx"]["key"])
    return ".".join(filter(None, path)).replace(".[", "[")


def _reason(fault: Any) -> str:
    kind, given = fault["type"], fault["input"]
    if kind == "ecosim":
        return str(fault["ctx"]["reason"])
    if kind == "missing":
        return "is required" if isinstance(fault["loc"][-1], str) else f"has too few values: {brief(given)}"
    if kind in ("model_type", "dict_type"):
        return f"must be a table of keys, not {brief(given)}"
    if kind in ("tuple_type", "list_type"):
        return f"must be a list, not {brief(given)}"
    if kind == "int_from_float":
        return f"must be a whole number, not {brief(given)}"
    if kind == "string_pattern_mismatch" and fault["ctx"]["pattern"].startswith("^#"):
        return f"must be a colour such as '#ffffff', not {brief(given)}"
    if kind == "string_type":
        return f"must be text in quotes, not {brief(given)}"
    if kind in ("too_long", "too_short"):
        most = kind == "too_long"
        bound = f"most {fault['ctx']['max_length']}" if most else f"least {fault['ctx']['min_length']}"
        return f"has too {'many' if most else 'few'} values (at {bound}): {brief(given)}"
    if kind != "must_be" and isinstance(given, float) and given != given:
        return "must be a number, not NaN"
    return f"{fault['msg'].replace('Input should', 'must')}, not {brief(given)}"
