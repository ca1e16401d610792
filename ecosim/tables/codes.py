"""The names of coded values, and the checks of those that users add."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib, text
from ecosim._base.errors import ScenarioError, brief

CAUSES = tuple(text(lib.es_cause_labels()).split(","))
"""The built-in causes of death, by code. Those that a user names have the codes after them."""
GROUND = ("grass", "bare", "water", "blocked")
EVENT_KINDS = tuple(text(lib.es_event_labels()).split(","))


def check_name(what: str, name: object) -> str:
    """Return a name that a run file can hold."""
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise ScenarioError(f"{what} must be a printable name, not {brief(name)}")
    if len(name.encode()) > lib.ES_NAME_BYTES:
        raise ScenarioError(f"{what} can have {lib.ES_NAME_BYTES} bytes at most, not {brief(name)}")
    return name


def check_cause(cause: object) -> None:
    """Refuse what cannot be the name of a cause of death."""
    if check_name("cause", cause) == CAUSES[0]:
        raise ScenarioError(f"cause cannot be {brief(cause)}, which marks events that are no deaths")


def recode(codes: NDArray[Any], old: Sequence[str], new: Sequence[str]) -> NDArray[Any]:
    """The codes that the same labels have in another list. A code with no label stays as it is."""
    if tuple(old) == tuple(new[: len(old)]):
        return codes
    recoded = codes.copy()
    for code in np.unique(codes[codes < len(old)]):
        if old[code] not in new:
            raise ScenarioError(f"the value {brief(old[code])} is unknown")
        recoded[codes == code] = new.index(old[code])
    return recoded
