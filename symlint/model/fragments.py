"""LibCST trees of just the code that rules look at, paired with the nodes of `ast`.

LibCST parses ten times slower than `ast`, and its position and scope metadata cost ten times that
again. So it sees small fragments only, and the two trees are paired by the order of their parts.
"""

import ast
from collections.abc import Iterator

import libcst as cst

from symlint.findings import Span
from symlint.model.kinds import PAIRED, Kind, Node, is_text_of_fstring, kinds_of
from symlint.source import Source
from symlint.syntax.nodes import children_of, first_line, start_of

# LibCST's parser and visitors recurse, and its parser can overflow the C stack.
_DEEPEST = 400
_MOST_QUOTES = 4000

_PUNCTUATION = (cst.SimpleWhitespace, cst.Comma, cst.Dot, cst.LeftParen, cst.RightParen)
_LABELS = ("attr", "keyword", "name", "rest", "type_parameters")
"""Fields that hold a `cst.Name` where `ast` has a plain string, or nothing."""


class Fragments:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._cst: dict[ast.AST, cst.CSTNode | None] = {}
        self._ast: dict[cst.CSTNode, ast.AST] = {}
        self._stand_ins: dict[cst.CSTNode, cst.CSTNode] = {}
        """For a node that `ast` lacks: the one part that it wraps, or else the node around it."""

    def ast_of(self, node: cst.CSTNode) -> ast.AST | None:
        """None for a node that a rule built, and for one that `ast` lacks."""
        return self._ast.get(node)

    def place_of(self, node: cst.CSTNode) -> ast.AST | None:
        """As `ast_of`, but `Arg` gives its value, `Else` its `if`, and so on."""
        return self._ast.get(self._stand_ins.get(node, node))

    def cst_of(self, node: ast.AST) -> cst.CSTNode | None:
        """None for the rare code that LibCST rejects. Raises RecursionError past the limits."""
        if node not in self._cst:
            self._cst[node] = None
            try:
                self._pair(self._parse(node), node)
            except cst.ParserSyntaxError:
                return None
        return self._cst[node]

    def unpaired(self, kind: Kind) -> list[cst.CSTNode]:
        """The nodes of a kind that `ast` lacks. This has LibCST parse the whole file."""
        root = self.cst_of(self._source.tree)
        nodes = [root] if root else []
        for node in nodes:
            for child in node.children:
                nodes.append(child)
                if child not in self._ast:
                    self._stand_ins.setdefault(child, self._stand_ins.get(node, node))
        return [node for node in nodes if isinstance(node, kind)]

    def _parse(self, node: ast.AST) -> cst.CSTNode:
        source = self._source
        span = source.span(node) if isinstance(node, Node) else Span(1, 1, len(source.lines) + 1, 1)
        if isinstance(node, ast.stmt):
            span = Span(first_line(node), *span[1:])
        text = source.segment(span).replace("\r\n", "\n").replace("\r", "\n")
        if len(text) > _DEEPEST and self._is_too_deep(node):
            raise RecursionError
        if isinstance(node, ast.Module):
            return cst.parse_module(text)
        if isinstance(node, ast.expr):
            return cst.parse_expression(f"({text}\n)")
        if isinstance(node, ast.pattern):
            statement = cst.parse_statement(f"match _:\n case ({text}\n): pass\n")
            return cst.ensure_type(statement, cst.Match).cases[0].pattern
        text = text.removeprefix("el") if isinstance(node, ast.If) else text  # an `elif`
        indent = self._source.lines[span.line - 1][: span.column - 1]
        if indent.isspace():  # The lines after the first keep theirs, so it needs a block.
            block = cst.ensure_type(cst.parse_statement(f"if _:\n{indent}{text}\n"), cst.If)
            found = block.body.body[0]
        else:
            found = cst.parse_statement(f"{text}\n")
        return found.body[0] if isinstance(found, cst.SimpleStatementLine) else found

    def _is_too_deep(self, root: ast.AST) -> bool:
        depth, level = 0, [root]
        while level and depth <= _DEEPEST:
            # LibCST nests `a and b and c`, which `ast` keeps as one node, and `"a" "b" "c"` too.
            depth += max(len(node.values) if type(node) is ast.BoolOp else 1 for node in level)
            strings = (node for node in level if isinstance(node, (ast.Constant, ast.JoinedStr)))
            for text in (self._source.segment(self._source.span(node)) for node in strings):
                if text.count('"') + text.count("'") > _MOST_QUOTES:
                    return True
            level = [child for node in level for child in children_of(node)]
        return depth > _DEEPEST

    def _pair(self, concrete: cst.CSTNode, abstract: ast.AST) -> None:
        self._ast[concrete] = abstract
        self._cst[abstract] = concrete
        theirs = sorted(_abstract_parts(abstract), key=start_of)
        ours = self._concrete_parts(concrete, concrete) if theirs else []
        if len(ours) != len(theirs):  # One tree alone has a tuple in `x[a, b]` and in `del a, b`.
            if len(ours) == 1:
                ours = self._concrete_parts(ours[0], concrete)
            elif isinstance(index := theirs[-1], ast.Tuple):
                theirs[-1:] = sorted(_abstract_parts(index), key=start_of)
        for our, their in zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ():
            if type(our) in kinds_of(their):
                self._pair(our, their)

    def _concrete_parts(self, node: cst.CSTNode, around: cst.CSTNode) -> list[cst.CSTNode]:
        """The nearest nodes below this one that `ast` has too, in source order."""
        labels = [getattr(node, field, None) for field in _LABELS]
        if type(node) is cst.AsName and type(around) is cst.With:
            labels = []
        elif type(node) is cst.MatchKeywordElement:
            labels = [node.key]
        parts: list[cst.CSTNode] = []
        for child in node.children:
            if type(child) in _PUNCTUATION or child in labels:
                continue
            if type(child) in PAIRED and not _is_merged_in_ast(child, node):
                parts.append(child)
            else:
                inner = self._concrete_parts(child, around)
                self._stand_ins[child] = inner[0] if len(inner) == 1 else around
                parts += inner
        return parts


def _is_merged_in_ast(child: cst.CSTNode, parent: cst.CSTNode) -> bool:
    """The `a and b` of `a and b and c`, and the `"a"` of `"a" f"{b}"`."""
    if type(child) is cst.BooleanOperation and type(parent) is cst.BooleanOperation:
        is_chained = child is parent.left and type(child.operator) is type(parent.operator)
        return is_chained and not child.lpar
    return type(parent) is cst.ConcatenatedString


def _abstract_parts(node: ast.AST) -> Iterator[Node]:
    for child in children_of(node):
        if isinstance(child, Node) and kinds_of(child) and not is_text_of_fstring(child, node):
            yield child
        else:
            yield from _abstract_parts(child)
