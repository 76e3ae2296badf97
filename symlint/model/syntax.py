"""The bridge between LibCST nodes and the checked file, and what syntax alone says."""

import ast
from typing import TypeAlias

import libcst as cst

from symlint.analysis import values
from symlint.inference.context import Context
from symlint.model.fragments import Fragments
from symlint.profiles import Profile
from symlint.syntax.nodes import integer_literal, key_of
from symlint.syntax.scopes import Scope

Code: TypeAlias = cst.CSTNode | ast.AST
"""A LibCST node of the checked file, or a place in it that the model handed out."""


class SyntaxQuestions:
    def __init__(self, inference: Context, fragments: Fragments) -> None:
        self.inference = inference
        self.fragments = fragments
        self.profile: Profile = inference.profile

    def site(self, code: Code) -> ast.AST:
        found = code if isinstance(code, ast.AST) else self.fragments.ast_of(code)
        if found is None:
            raise LookupError(f"this {type(code).__name__} is not paired with the checked file")
        return found

    def expression(self, code: Code) -> ast.expr:
        found = self.site(code)
        assert isinstance(found, ast.expr)
        return found

    def syntax(self, code: Code) -> cst.CSTNode | None:
        """The LibCST node of an expression. None for anything else."""
        found = self.site(code)
        return self.fragments.cst_of(found) if isinstance(found, ast.expr) else None

    def negation_around(self, code: Code) -> Code | None:
        """The `not` whose operand this is."""
        parent = self.inference.outline.parents[self.site(code)]
        return parent if isinstance(getattr(parent, "op", None), ast.Not) else None

    def quote(self, code: Code) -> str:
        return values.quote(self.site(code))

    def line(self, code: Code) -> int:
        return int(getattr(self.site(code), "lineno", 0))

    def integer(self, code: Code) -> int | None:
        return integer_literal(self.site(code))

    def is_repeatable(self, code: Code) -> bool:
        """Whether evaluating it twice is the same as evaluating it once."""
        key = key_of(self.site(code))
        return self.integer(code) is not None or (key is not None and "(" not in key)

    def string(self, code: Code) -> str | None:
        """The value of a string literal."""
        node = self.site(code)
        value = node.value if isinstance(node, ast.Constant) else None
        return value if isinstance(value, str) else None

    def are_same(self, first: Code, second: Code) -> bool:
        """Whether two names, attributes or subscripts are spelled alike."""
        key = key_of(self.site(first))
        return key is not None and key == key_of(self.site(second))

    def _scope(self, node: ast.AST) -> Scope:
        return self.inference.locator.scope_around(node)

    def operands(self, code: Code) -> list[Code]:
        """The sides of a comparison, those of `and` or `or`, or a call's positional arguments."""
        match self.site(code):
            case ast.Compare(left, _, others):
                return [left, *others]
            case ast.BoolOp(_, items) | ast.Call(_, items):
                return list(items)
        return []

    def items(self, code: Code) -> list[Code]:
        """The items of a tuple, list or set display. Of anything else, the thing itself."""
        node = self.site(code)
        return list(node.elts) if isinstance(node, (ast.Tuple, ast.List, ast.Set)) else [node]

    def receiver(self, call: Code) -> Code | None:
        """`x` for `x.method(...)`."""
        callee = getattr(self.site(call), "func", None)
        return callee.value if isinstance(callee, ast.Attribute) else None

    def matched_subject(self, pattern: Code) -> Code | None:
        """The subject of the `match`, if this pattern is about all of it."""
        ancestors = self.inference.outline.ancestors(self.site(pattern))
        outer = next(a for a in ancestors if not isinstance(a, (ast.MatchAs, ast.MatchOr)))
        statement = self.inference.outline.parents[outer]
        return statement.subject if isinstance(statement, ast.Match) else None

    def keywords(self, call: Code) -> set[str]:
        return {keyword.arg for keyword in getattr(self.site(call), "keywords", ()) if keyword.arg}

    def is_ordering(self, code: Code) -> bool:
        """Whether this is one `<`, `<=`, `>` or `>=`."""
        match self.site(code):
            case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
                return True
        return False

    def spells(self, code: Code, name: str) -> bool:
        """Whether a name occurs anywhere in an expression."""
        return bool(self.inference.outline.mentions(name, self.site(code)))
