"""Rewrites the syntax of Python 3.12 to 3.15 as that of 3.11, leaving all else where it was.

Each mask has the lines and UTF-8 columns of what it hides, so the parser's positions hold for
the original text. What a mask cannot express is grafted into the tree afterwards.
"""

import ast
import keyword
import re
from collections.abc import Callable, Iterator

from symlint.source.encoding import Replacement, replace
from symlint.source.errors import SourceError, explain
from symlint.source.fstrings import StringBuilder
from symlint.source.lines import LineTable, utf8_length
from symlint.source.scanner import Range, ScanError, Scanner
from symlint.source.type_parameters import declare

_MAX_BRACKETS = 200
_NAME = r"[\w\x80-\U0010ffff]+"
_STATEMENT = r"(?:\A|(?<=[\r\n;:]))[ \t\f]*"
_GENERIC = re.compile(rf"\b(?:async[ \t\f]+def|def|class)[ \t\f]+{_NAME}[ \t\f]*\[")
_ALIAS = re.compile(rf"{_STATEMENT}(type)[ \t\f]+({_NAME})[ \t\f]*[\[=]")
_LAZY_IMPORT = re.compile(rf"{_STATEMENT}(lazy[ \t\f]+(import|from))\b")
_HANDLER = re.compile(rf"{_STATEMENT}except\b[ \t\f]*\*?[ \t\f]*")
_CASE = re.compile(rf"{_STATEMENT}case\b")
_PLUS_SIGN = re.compile(r"(?:\bcase|[(\[{,|:=])\s*(\+)(?=\s*[\d.])")
_UNPACKING = re.compile(r"[(\[]\s*(\*)(?!\*)|\{\s*(\*\*?)")
_TYPE_PARAMETER = re.compile(rf"\s*(?:\*\*?\s*)?({_NAME})\s*")
_STRUCTURE = re.compile(r"[][(){},\r\n]|[:!<>=]?=|:|\b(?:for|async|as|if|lambda)\b")
_CONTINUATION = re.compile(r"\\(?:\r\n|\r|\n)")
_LINE_END = re.compile(r"\r\n|\r|\n")


class Masker:
    """The masks of one text."""

    def __init__(self, table: LineTable, parse_expression: Callable[[Range], ast.expr]) -> None:
        self._table = table
        self._parse_expression = parse_expression
        self._masks: list[Replacement] = []
        self._aliases: dict[tuple[int, int], Range] = {}
        self._handlers: dict[tuple[int, int], Range] = {}
        self._unpackings: dict[tuple[int, int], Range] = {}
        self._signs: set[tuple[int, int]] = set()
        self._type_parameters: dict[tuple[int, int], list[Range]] = {}
        """By the position of the statement that declares them."""
        self.unreadable: SourceError | None = None
        """The fault in a string at which masking had to stop."""
        self.readable_lines = len(table.lines)
        self._code = self._mask_strings()
        """The text with nothing in its strings and comments that could be taken for code."""
        self._mask_type_syntax()
        self._mask_lazy_imports()
        self._mask_handlers()
        self._mask_unpackings()
        self._mask_pattern_signs()

    def masked_text(self) -> str:
        outermost: list[Replacement] = []
        for mask in sorted(self._masks, key=lambda mask: (mask.start, -mask.end)):
            if not outermost or mask.start >= outermost[-1].end:
                outermost.append(mask)
        return replace(self._table.text, outermost)

    def _mask_strings(self) -> str:
        text = self._table.text
        scanner = Scanner(text)
        literals, end = [], len(text)
        try:
            for literal in scanner.literals(0, end):
                literals.append(literal)
        except ScanError as error:
            self.unreadable = self._table.error(explain(str(error)), error.offset)
            end = scanner.literal_start
            self.readable_lines = self._table.position(end)[0] - 1
        code = list(text[:end])
        for start, stop in scanner.comments:
            code[start:stop] = " " * len(code[start:stop])
        for literal in literals:
            start, stop = literal.start, literal.end
            code[start:stop] = '"' * (stop - start)
            if literal.has_fields:
                self._mask(start, stop, 'f"', '"')
        return _CONTINUATION.sub(lambda match: " " * len(match[0]), "".join(code))

    def _mask_type_syntax(self) -> None:
        for match in _GENERIC.finditer(self._code):
            self._mask_type_parameters(match.start(), match.end() - 1)
        for match in _ALIAS.finditer(self._code):
            if not keyword.iskeyword(match[2]):
                # An attribute keeps both the statement's indentation and the name's column.
                self._mask(*match.span(1), "_.")
                self._aliases[self._table.node_position(match.start(1))] = Range(*match.span(2))
                if match[0].endswith("["):
                    self._mask_type_parameters(match.start(1), match.end() - 1)

    def _mask_type_parameters(self, statement: int, bracket: int) -> None:
        parameters, start = [], bracket + 1
        for token in self._outer_tokens(start):
            if token[0] in (",", "]"):
                parameters.append(Range(start, token.start()))
                start = token.end()
            if token[0] == "]":
                if len(parameters) > 1 and not self._code[slice(*parameters[-1])].strip():
                    parameters.pop()
                self._type_parameters[self._table.node_position(statement)] = parameters
                self._mask(bracket, start)

    def _mask_lazy_imports(self) -> None:
        for match in _LAZY_IMPORT.finditer(self._code):
            self._mask(*match.span(1), match[2])

    def _mask_handlers(self) -> None:
        for match in _HANDLER.finditer(self._code):
            start, has_comma = match.end(), False
            for token in self._outer_tokens(start):
                has_comma |= token[0] == ","
                if token[0] == ":" and has_comma:
                    self._mask(start, token.start(), "0")
                    self._handlers[self._table.node_position(start)] = Range(start, token.start())
                if token[0] in (":", "as", "\r", "\n"):
                    break

    def _mask_unpackings(self) -> None:
        for match in _UNPACKING.finditer(self._code):
            start, end = match.span(match.lastindex or 0)
            for token in self._outer_tokens(end):
                if token[0] in ("for", "async"):
                    self._mask(start, token.start(), "0:0" if match[2] == "**" else "0")
                    self._unpackings[self._table.node_position(start)] = Range(start, token.start())
                if token[0] in ("for", "async", ","):
                    break

    def _mask_pattern_signs(self) -> None:
        for match in _CASE.finditer(self._code):
            for token in self._outer_tokens(match.end()):
                if token[0] in (":", "if"):
                    for sign in _PLUS_SIGN.finditer(self._code, match.start(), token.start()):
                        self._mask(*sign.span(1), "-")
                        self._signs.add(self._table.node_position(sign.start(1)))
                if token[0] in (":", "if", "=", "\r", "\n"):
                    break

    def _outer_tokens(self, start: int) -> Iterator[re.Match[str]]:
        """Punctuation and keywords outside inner brackets, up to the bracket that closes."""
        depth = lambdas = 0
        for token in _STRUCTURE.finditer(self._code, start):
            if token[0] in "([{":
                depth += 1
                if depth > _MAX_BRACKETS:  # Keeps a run of unclosed ones from being quadratic.
                    raise self._table.error(explain("too many nested parentheses"), token.start())
            elif depth:
                depth -= token[0] in ")]}"
            elif token[0] == "lambda":
                lambdas += 1
            elif lambdas and token[0] not in ")]}":  # A lambda's parameters are as if bracketed.
                lambdas -= token[0] == ":"
            else:
                yield token
                if token[0] in ")]}":
                    return

    def _mask(self, start: int, end: int, opening: str = "", closing: str = "") -> None:
        *earlier, last = _LINE_END.split(self._table.text[start:end])
        if earlier:
            new = opening + " \\\n" * len(earlier) + closing.rjust(utf8_length(last))
        else:
            new = opening + closing.rjust(utf8_length(last) - len(opening))
        self._masks.append(Replacement(start, end, new))

    def graft(self, tree: ast.AST) -> None:
        """Give the masked text's tree what the masks hid."""
        strings = StringBuilder(self._table, self._parse_expression)
        # The list is complete before any graft, so that grafted nodes are not visited.
        for node in list(ast.walk(tree)):
            if isinstance(node, ast.stmt) and (listed := self._type_parameters.get(_start(node))):
                declare(node, frozenset(map(self._read_type_parameter, listed)))
            match node:
                case ast.JoinedStr():
                    node.values = strings.values(node)
                case ast.Assign(targets=[ast.Attribute(attr=name) as target]):
                    if found := self._aliases.pop(_start(target), None):
                        node.targets = [ast.Name(name, ast.Store())]
                        self._table.place(node.targets[0], *found)
                case ast.ExceptHandler(type=ast.Constant() as mask):
                    if found := self._handlers.get(_start(mask)):
                        node.type = self._parse_expression(found)
                case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                    if found := self._unpackings.get(_start(node.elt)):
                        node.elt = self._starred(found)
                case ast.DictComp():
                    if found := self._unpackings.get(_start(node.key)):
                        # Older trees cannot say `**`. A starred key and value have no known type.
                        node.key = self._starred(found)
                        node.value = ast.copy_location(
                            ast.Starred(node.value, ast.Load()), node.key
                        )
                case ast.UnaryOp() if _start(node) in self._signs:
                    node.op = ast.UAdd()
        for name_range in self._aliases.values():
            raise self._table.error("invalid type alias", name_range.start)

    def _starred(self, element: Range) -> ast.Starred:
        text = self._table.text
        start = element.start + (2 if text.startswith("**", element.start) else 1)
        node = ast.Starred(self._parse_expression(Range(start, element.end)), ast.Load())
        length = len(self._code[element.start : element.end].rstrip())
        self._table.place(node, element.start, element.start + length)
        return node

    def _read_type_parameter(self, parameter: Range) -> str:
        """`name`, then an optional `: bound`, then an optional `= default`."""
        name = _TYPE_PARAMETER.match(self._code, *parameter)
        if not name or not name[1].isidentifier() or keyword.iskeyword(name[1]):
            raise self._table.error("invalid type parameter", parameter.start)
        position = name.end()
        if self._code[position] == ":" and "*" not in name[0]:
            end = next(
                t.start() for t in self._outer_tokens(position + 1) if t[0] in ("=", ",", "]")
            )
            self._parse_expression(Range(position + 1, end))
            position = end
        if self._code[position] == "=":
            default = self._code[position + 1 : parameter.end].lstrip().removeprefix("*")
            self._parse_expression(Range(parameter.end - len(default), parameter.end))
        elif position < parameter.end:
            raise self._table.error("invalid type parameter", position)
        return name[1]


def _start(node: ast.expr | ast.stmt) -> tuple[int, int]:
    return node.lineno, node.col_offset
