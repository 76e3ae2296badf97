"""Record which edits run, by adding calls to their modules as those are imported.

The files stay as they are, so tracebacks and Triton's reading of its kernels are not affected.
"""

import ast
import builtins
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from runtime_check.worker.imports import TorchFinder

REACHED: dict[int, bool] = {}
"""The edits that ran in this process, each with whether one of its operands held a symbol."""


class Site(NamedTuple):
    edit: int
    first_line: int
    last_line: int
    operands: Sequence[str]

    def overlaps(self, first_line: int, last_line: int) -> bool:
        return max(first_line, self.first_line) <= min(last_line, self.last_line)


def watch(overlay: Path, sites: dict[str, list[Any]]) -> None:
    by_file = {str(overlay / path): [Site(*site) for site in own] for path, own in sites.items()}
    vars(builtins).update(__symlint_ran__=_ran, __symlint_saw__=_saw)
    sys.meta_path.insert(0, _Finder(by_file))


def instrumented(source: bytes, file: str, sites: Sequence[Site]) -> CodeType:
    tree = ast.parse(source, file)
    for site in sites:
        operands = _OperandWatcher(site)
        if site.operands:
            operands.visit(tree)
        if not operands.found:
            _watch_statements(tree, site)
    return compile(tree, file, "exec", dont_inherit=True)


def _ran(edit: int) -> None:
    REACHED.setdefault(edit, False)


# Dynamo traces some of torch's own Python, but only calls a function with this mark.
_ran._dynamo_marked_constant = True  # type: ignore[attr-defined]


def _saw(edit: int, operand: Any) -> Any:
    REACHED[edit] = REACHED.get(edit) or _holds_symbol(operand)
    return operand


def _holds_symbol(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_symbol, value))
    if type(value).__name__ in ("SymInt", "SymFloat", "SymBool"):
        return True
    return hasattr(type(value), "free_symbols") and bool(value.free_symbols)


class _Finder(TorchFinder):
    def __init__(self, sites: dict[str, list[Site]]) -> None:
        self._sites = sites

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = super().find_spec(name, path)
        if spec and spec.origin in self._sites:
            spec.loader = _Loader(name, spec.origin, self._sites[spec.origin])
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, sites: list[Site]) -> None:
        super().__init__(name, path)
        self._sites = sites

    def get_code(self, fullname: str) -> CodeType:
        return instrumented(self.get_data(self.path), self.path, self._sites)


class _OperandWatcher(ast.NodeTransformer):
    """Turns `FloorDiv(n, 2)` into `FloorDiv(__symlint_saw__(edit, n), 2)`."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.found = False

    def visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, ast.expr | ast.stmt):
            return self.generic_visit(node)
        if not self._site.overlaps(node.lineno, node.end_lineno or node.lineno):
            return node
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if isinstance(node, ast.expr) and is_read and ast.unparse(node) in self._site.operands:
            self.found = True
            return _call("__symlint_saw__", self._site, node, node)
        return self.generic_visit(node)


def _watch_statements(tree: ast.AST, site: Site) -> None:
    for block in list(_blocks(tree)):
        for statement in list(block):
            if not site.overlaps(*_own_lines(statement)) or _must_come_first(statement):
                continue
            probe = ast.Expr(_call("__symlint_ran__", site, statement))
            ast.copy_location(probe, statement)
            if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
                # A function counts when it is called, not when it is defined.
                statement.body.insert(_must_come_first(statement.body[0]), probe)
            else:
                block.insert(block.index(statement), probe)


def _blocks(tree: ast.AST) -> Iterator[list[ast.stmt]]:
    for node in ast.walk(tree):
        for _, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                yield value


def _own_lines(statement: ast.stmt) -> tuple[int, int]:
    """For a compound statement, those of its header."""
    if not hasattr(statement, "body") and not isinstance(statement, ast.Match):
        return statement.lineno, statement.end_lineno or statement.lineno
    header = [
        node
        for child in ast.iter_child_nodes(statement)
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case)
        for node in ast.walk(child)
        if isinstance(node, ast.expr | ast.arg)
    ]
    lines = [statement.lineno, *(node.end_lineno or node.lineno for node in header)]
    return min(lines), max(lines)


def _must_come_first(statement: ast.stmt) -> bool:
    """A docstring, or an import from __future__."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _call(function: str, site: Site, place: ast.AST, *arguments: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name(function, ast.Load()), [ast.Constant(site.edit), *arguments], [])
    return ast.fix_missing_locations(ast.copy_location(call, place))
