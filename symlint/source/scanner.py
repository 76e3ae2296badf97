"""Finds the strings, replacement fields and comments of a text, on any version of Python.

`tokenize` is many times slower, and reads only the f-strings of the Python that runs it.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

MAX_STRING_NESTING = 150
"""Of replacement fields within one another. CPython has the same limit."""

_COMMENT_OR_QUOTE = r"#[^\r\n]*|'(?:'')?|\"(?:\"\")?"
_IN_CODE = re.compile(_COMMENT_OR_QUOTE)
_IN_FIELD = re.compile(_COMMENT_OR_QUOTE + r"|[!=<>]=|[][(){}:!=]")
_PREFIX = re.compile(r"(?<!\w)(?:[ftb]r?|r[ftb]?|u)\Z", re.IGNORECASE | re.ASCII)
_SPACE = re.compile(r"(?:\s|\\[\r\n])*(#[^\r\n]*)?")


class Range(NamedTuple):
    start: int
    end: int


class Field(NamedTuple):
    """`{expression=!conversion:spec}`"""

    start: int
    end: int
    expression: Range
    echo: Range | None
    """The text that a self-documenting field prints before its value."""
    conversion: str
    spec: "Spec | None"


class Spec(NamedTuple):
    start: int
    end: int
    parts: list[Range | Field]


class Literal(NamedTuple):
    """One string token."""

    start: int
    end: int
    prefix: str
    """In lower case."""
    parts: list[Range | Field]
    """What stands between the quotes."""

    @property
    def has_fields(self) -> bool:
        return "f" in self.prefix or "t" in self.prefix


class ScanError(Exception):
    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


class Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._nesting = 0
        self.literal_start = 0
        """The opening quote of the outermost string met last."""
        self.comments: list[Range] = []
        """Those passed so far, in order, also within fields."""
        self.echoes: list[Range] = []
        """Of the self-documenting fields passed so far."""

    def literals(self, start: int, end: int) -> Iterator[Literal]:
        """The outermost strings of a stretch of code."""
        while match := _IN_CODE.search(self._text, start, end):
            if match[0][0] == "#":
                self.comments.append(Range(*match.span()))
                start = match.end()
            else:
                self.literal_start = match.start()
                literal = self._literal(match)
                start = literal.end
                yield literal

    def _literal(self, opening: re.Match[str]) -> Literal:
        quote, (start, inside) = opening[0], opening.span()
        found = _PREFIX.search(self._text, max(start - 2, 0), start)
        prefix = found[0].lower() if found else ""
        start -= len(prefix)
        parts: list[Range | Field]
        if "f" in prefix or "t" in prefix:
            parts, end = self._parts(inside, quote, "r" in prefix, in_spec=False)
        else:
            end = self._plain_end(inside, quote)
            parts = [Range(inside, end)]
        if self._text.startswith(quote, end):
            return Literal(start, end + len(quote), prefix, parts)
        if self._text.startswith("}", end):
            raise ScanError("f-string: single '}' is not allowed", end)
        if self._nesting:
            raise ScanError("f-string: expecting '}'", start)
        raise ScanError("unterminated string literal", start)

    def _plain_end(self, position: int, quote: str) -> int:
        stops = _stops(quote, has_fields=False, is_raw=True)
        while match := stops.search(self._text, position):
            if match[0][0] != "\\":
                return match.start()
            position = match.end()
        return len(self._text)

    def _parts(
        self, start: int, quote: str, is_raw: bool, in_spec: bool
    ) -> tuple[list[Range | Field], int]:
        """Text and fields, and the offset of the quote, brace or line end that stops them."""
        parts: list[Range | Field] = []
        stops, position = _stops(quote, True, is_raw), start
        while match := stops.search(self._text, position):
            stop, position = match[0], match.end()
            if stop[0] == "\\":
                continue
            if stop in "{}" and not in_spec and self._text.startswith(stop, position):
                position += 1
                continue
            if start < match.start():
                parts.append(Range(start, match.start()))
            if stop != "{":
                return parts, match.start()
            parts.append(field := self._field(match.start(), quote, is_raw))
            start = position = field.end
        return parts, len(self._text)

    def _field(self, start: int, quote: str, is_raw: bool) -> Field:
        self._nesting += 1
        if self._nesting > MAX_STRING_NESTING:
            raise ScanError("too many nested f-strings", start)
        text, echo, conversion, spec = self._text, None, "", None
        position = self._expression_end(start)
        expression = Range(start + 1, position)
        if text.startswith("=", position):
            position = self._skip_space(position + 1)
            self.echoes.append(echo := Range(start + 1, position))
        if text.startswith("!", position):
            conversion = text[position + 1 : position + 2]
            if conversion not in ("s", "r", "a"):
                raise ScanError("f-string: expected 's', 'r' or 'a' after '!'", position + 1)
            position = self._skip_space(position + 2)
        if text.startswith(":", position):
            parts, end = self._parts(position + 1, quote, is_raw, in_spec=True)
            spec = Spec(position, end, parts)
            position = self._skip_space(end)
        if not text.startswith("}", position):
            raise ScanError("f-string: expecting '}'", position)
        self._nesting -= 1
        return Field(start, position + 1, expression, echo, conversion, spec)

    def _expression_end(self, brace: int) -> int:
        depth, position = 0, brace + 1
        while match := _IN_FIELD.search(self._text, position):
            token, position = match[0], match.end()
            if token[0] == "#":
                self.comments.append(Range(*match.span()))
            elif token[0] in "'\"":
                position = self._literal(match).end
            elif token in "([{":
                depth += 1
            elif depth:
                depth -= token in ")]}"
            elif len(token) == 1:
                return match.start()
        raise ScanError("f-string: expecting '}'", brace)

    def _skip_space(self, position: int) -> int:
        while (match := _SPACE.match(self._text, position)) and match[0]:
            if match[1]:
                self.comments.append(Range(*match.span(1)))
            position = match.end()
        return position


def scan(text: str, start: int, end: int) -> Scanner:
    """A scanner that has passed over a stretch of valid code."""
    scanner = Scanner(text)
    for _ in scanner.literals(start, end):
        pass
    return scanner


@cache
def _stops(quote: str, has_fields: bool, is_raw: bool) -> re.Pattern[str]:
    """Matches an escape sequence, or what interrupts the text of a string."""
    stops = [quote, r"\\\r\n"]
    if not is_raw:
        stops.append(r"\\N\{[-\w ]*\}")
    stops += [r"\\[^{}]", r"\{", r"\}"] if has_fields else [r"\\."]
    if len(quote) == 1:
        stops += ["\r", "\n"]
    return re.compile("|".join(stops), re.DOTALL)
