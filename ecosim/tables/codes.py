"""The names of coded values, and the checks of those that users add."""

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError

CAUSES = ("none", "starvation", "thirst", "predation", "age", "removed")


def check_name(what: str, name: object) -> str:
    """Return a name that a run file can hold."""
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise ScenarioError(f"{what} must be a printable name, not {name!r}")
    if len(name.encode()) > lib.ES_NAME_BYTES:
        raise ScenarioError(f"{what} can have {lib.ES_NAME_BYTES} bytes at most, not {name!r}")
    return name


def check_cause(cause: object) -> None:
    """Refuse what cannot be the name of a cause of death."""
    if check_name("cause", cause) == CAUSES[0]:
        raise ScenarioError(f"cause cannot be {cause!r}, which marks events that are no deaths")
