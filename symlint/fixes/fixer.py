"""How a rule describes a fix: a replacement built as LibCST nodes, and how safe it is."""

import ast
from collections.abc import Sequence

import libcst as cst

from symlint.analysis.definitions import is_missing
from symlint.findings import Fix, Safety, Span
from symlint.fixes.edits import joined
from symlint.fixes.importer import Importer
from symlint.fixes.repetition import Repetition
from symlint.fixes.rewriting import Rewrite
from symlint.model import Code, Model
from symlint.profiles.names import Reference


class Fixer:
    def __init__(self, model: Model, at: Code) -> None:
        self._model = model
        self._importer = Importer(model.context, model.site(at))
        self._rewrite: Rewrite | Repetition | None = None
        self._partners: set[Span] = set()
        self._unsafe_reasons: list[str] = []
        self._obstacles: list[str] = []
        self._released: list[ast.Name] = []

    def refer(self, reference: Reference) -> cst.BaseExpression:
        """An expression for `reference` that is valid here. The fix imports it if need be."""
        self.require(reference)
        first, *rest = (*self._importer.spell(reference).split("."), *reference.attributes)
        node: cst.BaseExpression = cst.Name(first)
        for name in rest:
            node = cst.Attribute(node, cst.Name(name))
        return node

    def require(self, reference: Reference) -> None:
        """There is no fix if the sources being read lack this name."""
        if is_missing(self._model.context, reference):
            self.impossible(f"the sources being read have no `{reference.dotted}`")

    def goes_with(self, partner: ast.expr | ast.stmt) -> None:
        """This fix is safe only if the finding on that node of the file is fixed too."""
        self._partners.add(self._model.context.module.source.span(partner))

    def has_builtin(self, name: str) -> bool:
        """Whether a built-in goes by its own name here."""
        return self._importer.has_builtin(name)

    def keep(self, code: Code) -> cst.BaseExpression:
        """An expression of either tree, as a part of the replacement."""
        found = code if isinstance(code, cst.CSTNode) else self._model.syntax(code)
        assert isinstance(found, cst.BaseExpression)
        return found

    def call(self, function: Reference, *arguments: Code) -> cst.Call:
        return cst.Call(self.refer(function), [cst.Arg(self.keep(each)) for each in arguments])

    def replace(self, target: Code, replacement: cst.CSTNode) -> "Fixer":
        """Nodes of the checked file within `replacement` keep their bytes."""
        node = self._model.site(target)
        assert isinstance(node, ast.expr | ast.stmt)
        self._rewrite = Rewrite(self._model.context, self._model.fragments, node, replacement)
        if isinstance(node, ast.expr) and self._is_echoed(node):
            self.impossible("the f-string prints this expression's own text")
        if isinstance(node, ast.AugAssign) and node.target.end_lineno != node.lineno:
            self.impossible("the target spans several lines")
        return self

    def repeat(self, statement: ast.stmt, part: ast.expr, texts: Sequence[str]) -> None:
        """Writes the statement once for each text, which replaces `part`. See `can_repeat`."""
        self._rewrite = Repetition(self._model.context.module.source, statement, part, texts)

    def _is_echoed(self, node: ast.expr) -> bool:
        cx = self._model.context
        is_in_string = any(isinstance(a, ast.FormattedValue) for a in cx.outline.ancestors(node))
        return is_in_string and cx.module.source.is_echoed(node)

    def release(self, code: Code) -> None:
        """The fix drops this name. Its import goes too, once nothing else needs it."""
        node = self._model.site(code)
        if isinstance(node, ast.Name):
            self._released.append(node)

    def unsafe(self, reason: str) -> None:
        """Only `--unsafe-fixes` applies the fix. The finding shows every reason."""
        self._unsafe_reasons.append(reason)

    def impossible(self, reason: str) -> None:
        """There is no fix. The finding shows the first reason."""
        self._obstacles.append(reason)

    @property
    def preview(self) -> str:
        """The replacement on one line. Empty if it was refused."""
        return self._rewrite.preview() if self._rewrite and not self.obstacle else ""

    @property
    def is_safe(self) -> bool:
        """So far. Once it is not, a costly search for further reasons can be spared."""
        return not (self._unsafe_reasons or self.obstacle) and self._model.profile.safe_fixes

    @property
    def obstacle(self) -> str:
        """Why there is no fix."""
        return next(iter((*self._obstacles, *self._importer.obstacles)), "")

    def build(self) -> Fix | None:
        if self._rewrite is None or self.obstacle:
            return None
        edits = joined([*self._importer.edits(), *self._rewrite.edits()])
        if not self._model.profile.safe_fixes:
            self.unsafe("the profile says that none of its fixes is safe")
        reason = "; ".join(dict.fromkeys(self._unsafe_reasons + self._importer.doubts))
        safety: Safety = "unsafe" if reason else "safe"
        released = tuple(name.id for name in self._released if self._importer.may_remove(name))
        return Fix(safety, edits, reason, released, tuple(sorted(self._partners)))
