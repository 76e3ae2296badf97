"""Turns a replacement into the smallest edits: the old code that it reuses is not touched."""

import ast
import re

import libcst as cst

from symlint.findings import Edit, Span
from symlint.inference.context import Context
from symlint.model.fragments import Fragments

_PLACEHOLDER = re.compile(r"_symlint_kept_\d+_")
_LINE_BREAK = re.compile(r"((?<![ \t])[ \t]*+\\)?(\r\n|\r|\n)")
_INDENT = re.compile(r"[ \t]*")
_ATOMS = (
    ast.Name
    | ast.Constant
    | ast.Attribute
    | ast.Subscript
    | ast.Call
    | ast.List
    | ast.Set
    | ast.Dict
    | ast.ListComp
)
_LOOSER_THAN_NOT = ast.BoolOp | ast.IfExp | ast.NamedExpr | ast.Lambda | ast.Yield | ast.YieldFrom
_BINDS_TIGHTLY = ast.BinOp | ast.Compare | ast.UnaryOp | ast.Attribute | ast.Subscript | ast.Await


class _Placeholders(cst.CSTTransformer):
    def __init__(self, fragments: Fragments) -> None:
        super().__init__()
        self._fragments = fragments
        self.kept: dict[str, ast.expr] = {}

    def on_visit(self, node: cst.CSTNode) -> bool:
        return self._fragments.ast_of(node) is None

    def on_leave(self, original_node: cst.CSTNodeT, updated_node: cst.CSTNodeT) -> cst.CSTNodeT:
        found = self._fragments.ast_of(original_node)
        if not isinstance(found, ast.expr):
            return updated_node
        name = f"_symlint_kept_{len(self.kept)}_"
        self.kept[name] = found
        return cst.Name(name)  # type: ignore[return-value]


class Rewrite:
    def __init__(
        self,
        cx: Context,
        fragments: Fragments,
        target: ast.expr | ast.stmt,
        replacement: cst.CSTNode,
    ) -> None:
        self._source = cx.module.source
        self._target = target
        self._parent = cx.outline.parents[target]
        self._is_atom = isinstance(replacement, cst.Call | cst.Name | cst.Attribute)
        placeholders = _Placeholders(fragments)
        template = replacement.visit(placeholders)
        assert isinstance(template, cst.CSTNode)
        text = cst.Module([]).code_for_node(template)
        self._kept = [placeholders.kept[name] for name in _PLACEHOLDER.findall(text)]
        self._literals = _PLACEHOLDER.split(text)
        """The new text before, between and after the kept nodes."""
        for position, node in enumerate(self._kept):
            if self._needs_brackets(node, *self._literals[position : position + 2]):
                self._literals[position] += "("
                self._literals[position + 1] = ")" + self._literals[position + 1]
        if self._binds_too_loosely(replacement) or self._breaks_a_line_outside_brackets():
            self._literals[0] = "(" + self._literals[0]
            self._literals[-1] += ")"

    def _binds_too_loosely(self, replacement: cst.CSTNode) -> bool:
        """As `not a` does in `(not a) + 1`, and `a or b` in `(a or b) and c`."""
        if isinstance(replacement, cst.UnaryOperation):
            return isinstance(self._target, _ATOMS) and isinstance(self._parent, _BINDS_TIGHTLY)
        if not isinstance(replacement, cst.BooleanOperation):
            return False
        span = self._source.span(self._target)
        if self._character(span.line, span.column - 1) + self._character(*span.end) == "()":
            return False
        if isinstance(self._parent, ast.BoolOp):
            return isinstance(self._parent.op, ast.And) != isinstance(replacement.operator, cst.And)
        return isinstance(self._parent, _BINDS_TIGHTLY | ast.Starred)

    def _breaks_a_line_outside_brackets(self) -> bool:
        """Whether a line break that is kept would lose the brackets that it stood in."""
        if isinstance(self._target, ast.stmt):
            return False
        whole, depth = self._source.span(self._target), 0
        position = whole.start
        for node, literal in zip(self._kept, self._literals, strict=False):
            span = self._source.span(node)
            depth += literal.count("(") - literal.count(")")
            if span.start >= position:
                if span.line > position[0] and not depth:
                    return True
                position = span.end
        return position[0] < whole.end_line and not self._literals[-1].endswith(")")

    def _needs_brackets(self, node: ast.expr, before: str, after: str) -> bool:
        if before.endswith(" for "):
            return False
        if isinstance(node, ast.Tuple):
            return not self._source.segment(self._source.span(node)).startswith("(")
        is_argument = before.endswith(("(", ", ")) and after.startswith((")", ","))
        if is_argument:
            return isinstance(node, ast.Yield | ast.YieldFrom)
        is_opened = not before or before.endswith(("(", ", ", " and ", " or ", "lambda: "))
        is_closed = not after or after.startswith((")", ",", " and ", " or ", " for "))
        if is_opened and is_closed and (before or after):
            return isinstance(node, _LOOSER_THAN_NOT)
        return not isinstance(node, _ATOMS)

    def preview(self) -> str:
        kept = [" ".join(ast.unparse(node).split()) for node in self._kept]
        return "".join(a + b for a, b in zip(self._literals, [*kept, ""], strict=True))

    def edits(self) -> list[Edit]:
        whole = self._extent()
        edits, position, text = [], whole.start, self._literals[0]
        if re.match(r"\w", self._character(whole.line, whole.column - 1)):
            text = " " + text  # as after the keyword of `if(n)%2:`
        for node, literal in zip(self._kept, self._literals[1:], strict=True):
            span = self._source.span(node)
            if span.start < position:  # used twice, or out of order: write it again
                text += self._source.segment(span) + literal
                continue
            gap = Span(*position, *span.start)
            breaks = self._line_breaks(gap)
            edits.append(Edit(gap, text.rstrip() + breaks if breaks else text))
            position, text = span.end, literal
        gap = Span(*position, *whole.end)
        # The last line break goes before the last bracket, so that it still lies within one.
        last = max(text.rfind(")"), 0)
        comma = "," * (text.startswith(")") and self._ends_arguments_with_a_comma(gap))
        edits.append(Edit(gap, comma + text[:last] + self._line_breaks(gap) + text[last:]))
        return [edit for edit in edits if edit.text != self._source.segment(edit.span)]

    def _ends_arguments_with_a_comma(self, gap: Span) -> bool:
        """Formatters read such a comma as a wish for one argument on each line."""
        is_last = (*getattr(self._target, "args", ()),)[-1:] == (*self._kept[-1:],)
        return self._is_atom and is_last and self._source.segment(gap).startswith(",")

    def _character(self, line: int, column: int) -> str:
        return self._source.lines[line - 1][column - 1 : column] if column > 0 else ""

    def _extent(self) -> Span:
        """The target, with the brackets around it if a call has no need of them."""
        span = self._source.span(self._target)
        wider = Span(span.line, span.column - 1, span.end_line, span.end_column + 1)
        around = self._character(*wider.start) + self._character(*span.end)
        is_grouped = around == "()" and isinstance(self._parent, ast.BinOp | ast.Compare)
        return wider if self._is_atom and is_grouped and span.line == span.end_line else span

    def _line_breaks(self, gap: Span) -> str:
        """The comments and line breaks in a gap, and the indentation that follows them."""
        if gap.line == gap.end_line:
            return ""
        pieces = []
        for number in range(gap.line, gap.end_line):
            line = self._source.lines[number - 1]
            found = _LINE_BREAK.search(line)
            assert found is not None
            start = found.start()
            if comment := self._source.comment_on(number):
                start = len(line[: comment.column - 1].rstrip())
            pieces.append(line[start:])
        indent = _INDENT.match(self._source.lines[gap.end_line - 1])
        return "".join(pieces) + (indent[0] if indent else "")
