"""The bridge between LibCST nodes and the checked file, and what syntax alone says."""

import ast
from typing import TypeAlias

import libcst as cst

from symlint.engine.fragments import Fragments
from symlint.profiles import Profile
from symlint.semantic import values
from symlint.semantic.inference import Inference
from symlint.semantic.scopes import Scope
from symlint.semantic.syntax import integer_literal, key_of

Code: TypeAlias = cst.CSTNode | ast.AST
"""A LibCST node of the checked file, or a place in it that the model handed out."""


class SyntaxQuestions:
    def __init__(self, inference: Inference, fragments: Fragments) -> None:
        self.inference = inference
        self.fragments = fragments
        self.profile: Profile = inference.profile

    def site(self, code: Code) -> ast.AST:
        found = self.fragments.ast_of(code) if isinstance(code, cst.CSTNode) else code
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
