"""A fix that renames the keywords of a call and touches nothing else."""

import ast

from symlint.findings import Edit, Fix, Span
from symlint.fixes.fixer import Fixer
from symlint.model import Code, Model


class KeywordFixer(Fixer):
    def __init__(self, model: Model, call: Code) -> None:
        super().__init__(model, call)
        self._renamings: list[Edit] = []

    def rename(self, value: Code, name: str) -> None:
        """Give another name to the keyword whose value this is."""
        cx = self._model.context
        keyword = cx.outline.parents[self._model.site(value)]
        assert isinstance(keyword, ast.keyword) and keyword.arg is not None
        line, column = cx.module.source.span(keyword).start
        span = Span(line, column, line, column + len(keyword.arg))
        if cx.module.source.segment(span) != keyword.arg:
            self.impossible("the keyword cannot be located")
        self._renamings.append(Edit(span, name))

    def build(self) -> Fix | None:
        if self.obstacle or not self._renamings:
            return None
        reason = "; ".join(self._unsafe_reasons)
        return Fix("unsafe" if reason else "safe", tuple(self._renamings), reason)
