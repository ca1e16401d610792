"""Turns the bytes of a user's file into text."""

import logging
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ecosim._base.errors import ScenarioError

UNICODE = ("utf-8", "utf-16le", "utf-16be")
UNICODE_OR_WINDOWS = (*UNICODE, "cp1252")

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
    try:
        if (text := text_of(data := path.read_bytes(), UNICODE)) is None:
            line = data.decode(errors="replace").partition("\ufffd")[0].partition("\0")[0].count("\n") + 1
            raise ScenarioError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8")
        return tomllib.loads(text)
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise ScenarioError(f"{path}: {error}") from None
