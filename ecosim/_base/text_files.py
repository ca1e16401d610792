"""Turns the bytes of a user's file into text."""

import logging
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ecosim._base.errors import ScenarioError, brief, shortened
from ecosim._base.limits import MOST_TOML_BYTES, TOO_DEEP, check_size
from ecosim._base.outputs import protect

UNICODE = ("utf-8", "utf-16le", "utf-16be")
UNICODE_OR_WINDOWS = (*UNICODE, "cp1252")
_ENDLESS_KEY = re.compile(r"""(?:^|[\[{,])(?:[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.){200}""", re.M)

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it complains of an empty file


def text_of(data: bytes, encodings: Collection[str]) -> str | None:
    """The text, or None if it is in none of `encodings`. UTF-16 needs its byte-order mark.

    The library tries the mark, UTF-8 and Windows-1252 in that order. What it guesses after those is refused,
    since a guess can misread a short file without a sign.
    """
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    if not (text := found.unicode_markup):
        return ""
    exact = found.original_encoding in encodings and not found.contains_replacement_characters
    return text if exact and "\0" not in text else None


def read_toml(path: Path) -> dict[str, Any]:
    protect(path)
    try:
        with path.open("rb") as file:
            data = file.read(MOST_TOML_BYTES + 1)
    except OSError as error:
        raise ScenarioError(f"{path}: {error}") from None
    if data.startswith(b"\x89HDF"):
        raise ScenarioError(f"{path} is an HDF5 file, such as a run or a checkpoint, and not a TOML file")
    if len(data) > MOST_TOML_BYTES:
        raise ScenarioError(f"{path}: a TOML file can have {MOST_TOML_BYTES // 10**6} MB at most")
    if (text := text_of(data, UNICODE)) is None:
        line = data.decode(errors="replace").partition("\ufffd")[0].partition("\0")[0].count("\n") + 1
        raise ScenarioError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8")
    try:
        return parse_toml(text)
    except (ScenarioError, tomllib.TOMLDecodeError) as error:
        place = re.search(r"\(at line (\d+),", str(error))
        shown = ": " + brief(text.split("\n")[int(place[1]) - 1].removesuffix("\r")) if place else ""
        raise ScenarioError(f"{path}: {shortened(str(error), 300)}{shown}") from None


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `TOMLDecodeError` for what is no TOML, and `ScenarioError` for what is past a limit."""
    if _ENDLESS_KEY.search(text):  # the parser's time is quadratic in the parts of a key
        raise ScenarioError(f"a key {TOO_DEEP}")
    try:
        values = tomllib.loads(text)
    except RecursionError:
        raise ScenarioError(f"a value {TOO_DEEP}") from None
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:
        raise ScenarioError("a number has thousands of digits, which is too large") from None
    check_size(values)
    return values
