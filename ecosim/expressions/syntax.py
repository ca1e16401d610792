"""From a formula's text to its syntax tree, and errors that point at a place in it."""

import ast
import re
from functools import lru_cache

from ecosim._base import units
from ecosim._base.errors import ScenarioError

MOST_CHARACTERS, MOST_DEPTH = 10_000, 100
_SHOWN = 90  # characters of the text in a message
_NUMBER, _WORD = r"(?<![\w.])[\d.]+(?:[eE][-+]?\d+)?", r"(?:if|else|and|or|not|in|is|for)\b"
_STRING_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|#[^\n]*""")


class FormulaError(ScenarioError):
    """A fault in the formula at `key`."""

    def __init__(self, key: str, reason: str) -> None:
        super().__init__(key, reason)
        self.key, self.reason = key, reason

    def __str__(self) -> str:
        return f"{self.key}: {self.reason}"


class Text:
    """One formula on one line, with the key that it stands at."""

    def __init__(self, key: str, text: str) -> None:
        if len(text) > MOST_CHARACTERS:
            raise FormulaError(key, f"has {len(text):,} characters; a formula can have {MOST_CHARACTERS:,}")
        # A comment must end with its line, before line breaks become spaces.
        uncommented = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", text)
        self.key, self.line = key, re.sub(r"(?<!\s)\s*[\r\n]\s*|\s", " ", uncommented).strip()

    def error(self, reason: str, place: ast.expr | None = None) -> FormulaError:
        """With the text below it, and a mark under the place or else under all of it."""
        if place is None:
            return self._error_between(reason, 0, len(self.line))
        encoded = self.line.encode()  # the tree counts bytes
        start, end = (len(encoded[:offset].decode()) for offset in (place.col_offset, place.end_col_offset))
        return self._error_between(reason, start, end)

    def _error_between(self, reason: str, start: int, end: int) -> FormulaError:
        first = max(0, min(start - _SHOWN // 3, len(self.line) - _SHOWN))
        before, shown = "..." * (first > 0), self.line[first : first + _SHOWN]
        marks = " " * (len(before) + start - first) + "^" * max(1, min(end, first + _SHOWN) - start)
        shown = "".join(character if character.isprintable() else "?" for character in shown)
        after = "..." * (first + _SHOWN < len(self.line))
        return FormulaError(self.key, f"{reason}\n    {before}{shown}{after}\n    {marks}")

    def parse(self) -> ast.expr | tuple[float, units.Dimension]:
        """The tree, or the value and dimension of a quantity such as "250 m"."""
        if not self.line:
            raise FormulaError(self.key, "is an empty formula")
        if not self.line.isprintable():
            odd = next(place for place, character in enumerate(self.line) if not character.isprintable())
            raise self._error_between(f"has the invisible character {self.line[odd]!r}", odd, odd + 1)
        # Python only warns of these two, and the warning would name no key.
        if odd_text := re.search(rf"\\|{_NUMBER}{_WORD}", self.line):
            raise self._error_between(
                "a formula can have no backslash, and needs a space after a number", *odd_text.span()
            )
        try:
            tree, depth = _tree_and_depth(self.line)
        except (RecursionError, MemoryError):
            raise self._too_deep() from None
        except SyntaxError as error:
            return self._as_quantity(error)
        if depth > MOST_DEPTH:
            raise self._too_deep()
        return tree

    def _too_deep(self) -> FormulaError:
        return FormulaError(self.key, f"is nested more than {MOST_DEPTH} levels deep")

    def _as_quantity(self, error: SyntaxError) -> tuple[float, units.Dimension]:
        if "too many nested" in error.msg:
            raise self._too_deep() from None
        if units.looks_like_quantity(self.line) and not re.search(
            rf"[(+<>=,]|\s-|\*\s+\d|\b{_WORD}", self.line
        ):
            try:
                return units.quantity(self.line)
            except ScenarioError as fault:
                raise self.error(str(fault)) from None
        start = min(max((error.offset or len(self.line) + 1) - 1, 0), len(self.line))
        reason = _hint(self.line) or error.msg.partition(". Perhaps")[0].partition(";")[0]
        raise self._error_between(reason, start, max(start, (error.end_offset or 0) - 1)) from None


def _hint(line: str) -> str:
    """For the slips that come from R and from writing by hand."""
    bare = _STRING_OR_COMMENT.sub('""', line)
    hints = {
        rf"{_NUMBER} *(?!{_WORD}|[eE][-+]?\d)[A-Za-z(]": "a number needs * before a name, as in 8 * m",
        r"&&|\|\||!(?!=)": "write `and`, `or` and `not`",
        r"(?<![<>=!])=(?!=)(?<!default=)(?<!default =)": "a comparison is written ==",
    }
    return next((hint for pattern, hint in hints.items() if re.search(pattern, bare)), "")


@lru_cache(maxsize=512)
def _tree_and_depth(line: str) -> tuple[ast.expr, int]:
    """The points and runs of a sweep have the same formulas and share the tree, so nobody may change it."""
    tree = ast.parse(line, mode="eval").body
    depth, level = 0, list[ast.AST]([tree])
    while level := [
        child
        for node in level
        for child in ast.iter_child_nodes(node)
        if isinstance(child, ast.expr | ast.keyword)
    ]:
        depth += 1
    return tree, depth
