"""The exceptions and warnings that ecosim raises, and the wording that their messages share."""

import difflib
import inspect
import math
import re
import reprlib
import warnings
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path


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

    def __reduce__(self) -> tuple[object, ...]:
        """Without it, Dask's tblib unpickles through `MemoryError.__new__`, which refuses this class."""
        return type(self), self.args, vars(self)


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


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring, self.maxother = 3, 100, 100

    def repr_int(self, x: int, level: int) -> str:
        """Python refuses to write out an integer of thousands of digits."""
        if abs(x) < 10**30:
            return repr(x)
        return f"about {'-' if x < 0 else ''}1e{round(math.log10(abs(x)))}"


def brief(value: object) -> str:
    """The `repr` of a user's value for a message, with "..." for what is too long or too deep."""
    return shortened(_Brief().repr(value))


def figure(number: float) -> str:
    """A bound or a number for a message, as people write it: 1,000,000 and 0.000001, and 1 for 1.0."""
    if not (isinstance(number, int | float) and 1e-9 <= abs(number) < 1e15):
        return brief(float(number) if isinstance(number, float) else number).removesuffix(".0")
    return format(Decimal(str(number)), ",f" if abs(number) >= 1e5 else "f").removesuffix(".0")


def shortened(text: str, most: int = 200) -> str:
    """A key or a library's message, with no quotes, and with "..." for a middle that is too long."""
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-(most // 2) :]}"


def no_file(path: Path) -> str:
    """The words for a file that is missing."""
    return f"there is no file {shortened(str(path), 400)}"


def listed(names: Iterable[object], most: int = 10) -> str:
    """The first names with commas between them, and how many more there are."""
    every = list(names)
    shown = ", ".join(shortened(name) if isinstance(name, str) else _unquoted(name) for name in every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def first_clauses(clauses: Sequence[str]) -> str:
    """The first three, whole and with semicolons between them, and how many more there are."""
    return "; ".join(clauses[:3]) + f"; and {len(clauses) - 3:,} more" * (len(clauses) > 3)


def _unquoted(value: object) -> str:
    return brief(value) if isinstance(value, int | list | tuple | dict) else shortened(str(value))


def suggest(name: object, known: Iterable[str]) -> str:
    """Name the known name that was probably meant, or else list them, as the end of a message."""
    names = list(known)
    if isinstance(name, str) and "," in name and {part.strip() for part in name.split(",")} <= set(names):
        return "several names go in a list, each in its own quotes"
    plain = {_plain(str(each)): each for each in names}
    if nearest := _nearest(_plain(shortened(name) if isinstance(name, str) else brief(name)), list(plain)):
        return f"did you mean {brief(str(plain[nearest]))}?"
    return f"choose from {listed(names, 60)}" if names else "there are none"


def _plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _nearest(name: str, known: list[str]) -> str | None:
    """A plural, a slip of the fingers, or a word more or less. A shared ending alone is not enough."""
    singular = re.sub("ies$", "y", re.sub("ves$", "f", name))
    plurals = f"{name}s", f"{name}es", re.sub("y$", "ies", name)
    for form in (name, singular, name.removesuffix("s"), name.removesuffix("es"), *plurals):
        if form in known:
            return form
    words = set(name.split("_"))
    kin = [each for each in known if words <= (others := set(each.split("_"))) or others <= words]
    swapped = [each for each in known if sorted(each) == sorted(name)]
    begun_alike = [each for each in known if each[:1] == name[:1]]
    for candidates, cutoff in (
        (known, 0.8),
        (swapped + kin, 0.5),
        (begun_alike, 0.7 if len(name) > 3 else 0.66),
    ):
        if close := difflib.get_close_matches(name, candidates, n=1, cutoff=cutoff):
            return close[0]
    return None


def warn(message: str, category: type[Warning] = ScenarioWarning) -> None:
    """A warning that points at the user's own line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("ecosim", "contextlib"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
