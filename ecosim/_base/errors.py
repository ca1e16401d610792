"""The exceptions and warnings that ecosim raises."""

import difflib
from collections.abc import Iterable


class Error(Exception):
    """The base of every error that ecosim raises."""


class ScenarioError(Error, ValueError):
    """A bad value in a scenario or an argument."""


class UnknownNameError(ScenarioError, KeyError):
    """A column, species or id that does not exist."""

    __str__ = Exception.__str__  # KeyError would print the message in quotes


class LimitError(Error):
    """The simulation has reached `max_animals`, or another stated limit."""


class OutOfMemoryError(Error, MemoryError):
    """Memory ran out."""


class StateError(Error, RuntimeError):
    """An object is closed, or in use by another thread."""


class FileError(Error, OSError):
    """A file cannot be read or written, or is not what it should be."""


class OutputExistsError(FileError, FileExistsError):
    """An output would replace a file, and `overwrite` is off."""


class RenderError(Error):
    """The renderer cannot start or draw."""


class ScenarioWarning(UserWarning):
    """A scenario is valid, but probably not what was meant."""


def suggest(name: object, known: Iterable[str]) -> str:
    """Name the nearest known name, or all of them, as the end of a message."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name).strip().lower(), names, n=1)
    if nearest:
        return f"did you mean '{nearest[0]}'?"
    return f"choose from {', '.join(names)}" if names else "there are none"
