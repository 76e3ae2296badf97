"""Where Python asks a `SymBool` or a `SymInt` for its truth, which guards or raises."""

import ast
from collections.abc import Iterator

from symlint.analysis.static_values import is_static
from symlint.analysis.values import Value, quote
from symlint.inference import types as t
from symlint.inference.containers import element_of
from symlint.inference.symints import SymIntInference, is_wrapped
from symlint.model import Model
from symlint.syntax.nodes import walk

RAISES = "that raises when a size depends on data"
_READS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call)


class Truths:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.cx = model.context.variant(SymIntInference)

    def is_symbolic(self, node: ast.expr) -> bool:
        """Whether its truth may rest on a symbol."""
        if isinstance(node, ast.BoolOp):
            return any(map(self.is_symbolic, node.values))
        return bool(self.asked_by(node)) or any(map(is_wrapped, self.cx.type_of(node)))

    def asked_by(self, node: ast.expr) -> ast.expr | None:
        """The first symbolic part whose truth this very operation needs."""
        parts: list[ast.expr] = []
        match node:
            case ast.BoolOp(_, [*parts, _]):
                pass
            case ast.UnaryOp(ast.Not(), operand):
                parts = [operand]
            case ast.Compare(ops=[_, _, *_]):
                is_asked = any(self.is_symbolic_link(node, n) for n in range(len(node.ops) - 1))
                return node if is_asked else None
            case ast.Compare():
                return node if self.compares_shapes(node) or self._searches(node) else None
            case ast.Call(args=[items]) if self.quantifier(node):
                if isinstance(items, (ast.GeneratorExp, ast.ListComp)):
                    parts = [items.elt]
                elif any(map(is_wrapped, element_of(self.cx.type_of(items)))):
                    return items
        return next(filter(self.is_symbolic, parts), None)

    def is_symbolic_link(self, chain: ast.Compare, position: int) -> bool:
        return t.RELATION[0] in self.cx.link(chain, position, self.cx.env_at(chain))

    def quantifier(self, call: ast.expr) -> str | None:
        """`any` or `all`, if it is the built-in."""
        match call:
            case ast.Call(ast.Name("any" | "all" as name), [ast.expr() as items], []):
                is_plain = not isinstance(items, ast.Starred)
                return name if is_plain and self._model.calls(call, f"builtins.{name}") else None
        return None

    def compares_shapes(self, node: ast.Compare) -> bool:
        """`a.shape == b.shape`, for which Python compares size after size."""
        if len(node.ops) > 1 or not isinstance(node.ops[0], (ast.Eq, ast.NotEq)):
            return False
        sides = [self._items(side) for side in (node.left, *node.comparators)]
        return all(sides) and any(is_wrapped(atom) for side in sides for atom in side)

    def _searches(self, node: ast.Compare) -> bool:
        """`size in (1, 3)` and `0 in x.shape`."""
        if not isinstance(node.ops[0], (ast.In, ast.NotIn)):
            return False
        wanted, items = self.cx.type_of(node.left), self._items(node.comparators[0])
        are_numbers = all(any(isinstance(a, t.Number) for a in side) for side in (wanted, items))
        return are_numbers and any(map(is_wrapped, wanted + items))

    def _items(self, node: ast.expr) -> t.Type:
        found = self.cx.type_of(node)
        kinds = (t.Collection, t.Tuple, t.Unknown, t.Named)
        return element_of(tuple(atom for atom in found if isinstance(atom, kinds)))

    def is_number(self, node: ast.expr) -> bool:
        """Whether it is a symbolic number, and so no `SymBool`."""
        return any(map(t.is_symbolic, self.cx.type_of(node)))

    def is_integer(self, node: ast.expr) -> bool:
        """Whether it is an `int` or a `SymInt` whoever calls the function."""
        return Value(self.cx.type_of(node, weak_evidence=False)).is_integer

    def is_truth_value(self, node: ast.expr) -> bool:
        """Whether it is a `bool` or a `SymBool` whoever calls the function."""
        found = self.cx.type_of(node, weak_evidence=False)
        return bool(found) and all(atom in t.BOOL + t.RELATION for atom in found)

    def is_repeatable(self, node: ast.expr) -> bool:
        """Whether it is made of variables, operators and the calls that give a size."""
        profile = self._model.profile
        sizes = profile.shape_methods.last_names | profile.symint_returns.last_names
        return not any(
            isinstance(part, (ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom))
            or (isinstance(part, ast.Call) and getattr(part.func, "attr", "") not in sizes)
            for part in walk(node)
        )

    def is_backed(self, node: ast.expr) -> bool:
        """Whether tests on the way have shown that none of its symbols depends on data."""
        parts = list(self._symbolic_parts(node))
        return bool(parts) and all(is_static(self.cx, part, False) for part in parts)

    def _symbolic_parts(self, node: ast.AST) -> Iterator[ast.expr]:
        if isinstance(node, _READS) and any(map(is_wrapped, t.leaves(self.cx.type_of(node)))):
            yield node
        else:
            for child in ast.iter_child_nodes(node):
                yield from self._symbolic_parts(child)

    def explain(self, node: ast.expr) -> str:
        """A note on where the symbol in it comes from."""
        for part in ast.walk(node):
            if not isinstance(part, _READS):
                continue
            for atom in t.leaves(self.cx.type_of(part)):
                if isinstance(atom, t.Number) and t.is_symbolic(atom):
                    return _provenance(part, atom.origin)
        return f"{quote(node)} may be a `SymBool`"


def _provenance(node: ast.expr, origin: t.Origin | None) -> str:
    if origin is None or origin.node is node:
        return f"{quote(node)} may hold a `SymInt`"
    source = "a caller, which passes " * (origin.basis is t.Basis.CALLER) + quote(origin.node)
    return f"{quote(node)} may hold a `SymInt`: it comes from {source}, line {origin.node.lineno}"
