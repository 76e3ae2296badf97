"""LibCST trees of just the code that rules look at, paired with the nodes of the model.

LibCST parses ten times slower than `ast`, and its position and scope metadata cost ten times that
again. So it sees small fragments only, and the two trees are paired by their structure.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence

import libcst as cst

from symlint.findings import Span
from symlint.source import Source

# LibCST's parser and visitors recurse, and its parser can overflow the C stack.
_DEEPEST = 400
_MOST_QUOTES = 4000

_Pairs = Iterable[tuple[cst.CSTNode | None, ast.AST | None]]


class Fragments:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._cst: dict[ast.AST, cst.CSTNode | None] = {}
        self._ast: dict[cst.CSTNode, ast.AST] = {}

    def ast_of(self, node: cst.CSTNode) -> ast.AST | None:
        """None for a node that a rule built."""
        return self._ast.get(node)

    def cst_of(self, node: ast.AST) -> cst.CSTNode | None:
        """None for the rare code that LibCST rejects. Raises RecursionError past the limits."""
        if node not in self._cst:
            self._cst[node] = None
            try:
                self._pair(self._parse(node), node)
            except cst.ParserSyntaxError:
                return None
        return self._cst[node]

    def _parse(self, node: ast.AST) -> cst.CSTNode:
        assert isinstance(node, (ast.expr, ast.AugAssign, ast.pattern)), type(node)
        text = self._text(self._source.span(node))
        if len(text) > _DEEPEST and (
            text.count('"') + text.count("'") > _MOST_QUOTES or _depth(node) > _DEEPEST
        ):
            raise RecursionError
        if isinstance(node, ast.AugAssign):
            return cst.ensure_type(cst.parse_statement(text), cst.SimpleStatementLine).body[0]
        if isinstance(node, ast.pattern):
            statement = cst.parse_statement(f"match _:\n case ({text}\n): pass\n")
            return cst.ensure_type(statement, cst.Match).cases[0].pattern
        return cst.parse_expression(f"({text}\n)")

    def _text(self, span: Span) -> str:
        return self._source.segment(span).replace("\r\n", "\n").replace("\r", "\n")

    def _pair(self, concrete: cst.CSTNode | None, abstract: ast.AST | None) -> None:
        if concrete is not None and abstract is not None:
            self._ast[concrete] = abstract
            self._cst[abstract] = concrete
            for pair in _children(concrete, abstract):
                self._pair(*pair)


def _depth(root: ast.AST) -> int:
    depth, level = 0, [root]
    while level and depth <= _DEEPEST:
        # LibCST nests `a and b and c`, which `ast` keeps flat.
        depth += max(len(node.values) if isinstance(node, ast.BoolOp) else 1 for node in level)
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return depth


def _children(concrete: cst.CSTNode, abstract: ast.AST) -> _Pairs:
    match concrete, abstract:
        case cst.BinaryOperation(), ast.BinOp():
            return (concrete.left, abstract.left), (concrete.right, abstract.right)
        case cst.UnaryOperation(), ast.UnaryOp():
            return [(concrete.expression, abstract.operand)]
        case cst.BooleanOperation(), ast.BoolOp():
            return _operands(concrete, abstract.values)
        case cst.Comparison(), ast.Compare():
            sides = [concrete.left, *(target.comparator for target in concrete.comparisons)]
            return zip(sides, [abstract.left, *abstract.comparators], strict=True)
        case cst.Call(), ast.Call():
            return [(concrete.func, abstract.func), *_arguments(concrete.args, abstract)]
        case cst.Attribute(), ast.Attribute():
            return [(concrete.value, abstract.value)]
        case cst.Subscript(slice=[cst.SubscriptElement(cst.Index() as index)]), ast.Subscript():
            is_plain = not isinstance(abstract.slice, ast.Tuple)
            return (concrete.value, abstract.value), (
                index.value if is_plain else None,
                abstract.slice,
            )
        case cst.Subscript(), ast.Subscript():
            return [(concrete.value, abstract.value)]
        case cst.IfExp(), ast.IfExp():
            return [
                (getattr(concrete, f), getattr(abstract, f)) for f in ("test", "body", "orelse")
            ]
        case cst.Tuple() | cst.List() | cst.Set(), ast.Tuple() | ast.List() | ast.Set():
            values = [element.value for element in concrete.elements]
            return zip(values, map(_unstarred, abstract.elts), strict=True)
        case cst.NamedExpr() | cst.AugAssign(), ast.NamedExpr() | ast.AugAssign():
            return (concrete.target, abstract.target), (concrete.value, abstract.value)
        case cst.Lambda(), ast.Lambda():
            return [(concrete.body, abstract.body)]
        case cst.BaseSimpleComp(), ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            return (concrete.elt, abstract.elt), (concrete.for_in.iter, abstract.generators[0].iter)
        case cst.MatchClass(), ast.MatchClass():
            return [(concrete.cls, abstract.cls)]
        case cst.MatchValue(), ast.MatchValue():
            return [(concrete.value, abstract.value)]
    return ()


def _unstarred(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Starred) else node


def _arguments(arguments: Sequence[cst.Arg], call: ast.Call) -> _Pairs:
    positional = map(_unstarred, call.args)
    keywords = (keyword.value for keyword in call.keywords)
    for argument in arguments:
        is_keyword = argument.keyword is not None or argument.star == "**"
        yield argument.value, next(keywords if is_keyword else positional)


def _operands(
    operation: cst.BooleanOperation, values: list[ast.expr]
) -> Iterator[tuple[cst.CSTNode, ast.AST]]:
    node: cst.BaseExpression = operation
    for value in reversed(values[1:]):
        inner = cst.ensure_type(node, cst.BooleanOperation)
        yield inner.right, value
        node = inner.left
    yield node, values[0]
