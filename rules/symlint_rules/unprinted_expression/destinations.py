"""Whether a text is generated code. It goes by syntax alone, so it is asked before inference."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from symlint.analysis.profile_lookup import fact_about
from symlint.inference.context import Context, once_per_file
from symlint.profiles.names import is_within
from symlint.syntax.flow_builder import GROWING_METHODS
from symlint.syntax.nodes import (
    argument_for,
    children_of,
    last_name,
    parameters_of,
    start_of,
    string_literal,
)
from symlint_rules.unprinted_expression.fields import operands_of

_PUNCTUATION = re.compile(r"[\w>]\(|[\[;]| [-+*/%<>=]=? ")
_DESCRIBES = re.compile(r"^__(str|repr)__$|debug")
"""Such a function writes for people, also when it uses a buffer of code to do so."""
_KEEP_THE_TEXT = frozenset(
    {"join", "format", "dedent", "indent", "strip", "lstrip", "rstrip", "list", "tuple", "reversed"}
)
_CONTAINERS = (ast.List, ast.Tuple, ast.Starred, ast.ListComp, ast.GeneratorExp)


def destination_of(cx: Context, text: ast.expr) -> str | None:
    """A note on where a text becomes code. It is followed through variables and longer texts."""
    if _DESCRIBES.search(cx.locator.scope_around(text).owner.name):
        return None
    pending, seen = [(text, _has_punctuation(text))], {text}
    for node, looks_like_code in pending:
        parent = cx.outline.parents[node]
        if isinstance(parent, ast.keyword):
            parent = cx.outline.parents[parent]
        if isinstance(parent, ast.Call) and _is_writer(cx, parent):
            return f"the text reaches `{last_name(parent.func)}`, line {parent.lineno}"
        if isinstance(parent, ast.Return) and looks_like_code and _generates_code(cx):
            return f"the text is returned by a code generator, line {parent.lineno}"
        for holder in _holders(cx, node, parent):
            if holder not in seen:
                seen.add(holder)
                pending.append((holder, looks_like_code or _has_punctuation(holder)))
    return None


def _is_writer(cx: Context, call: ast.Call) -> bool:
    table = cx.profile.code_writers
    if last_name(call.func) not in table.last_names:
        return False
    scope = cx.locator.scope_around(call)
    return bool(table.member(last_name(call.func)) or fact_about(cx, scope, call.func, table))


def _holders(cx: Context, node: ast.expr, parent: ast.AST) -> Iterator[ast.expr]:
    """The expressions that hold the text next."""
    above = cx.outline.parents.get(parent)
    match parent:
        case ast.FormattedValue() if isinstance(above, ast.JoinedStr):
            if operands_of(above, lambda value: value is node):
                yield above
        case ast.BinOp(_, ast.Add() | ast.Mod()) | ast.IfExp():
            yield parent
        case _ if isinstance(parent, _CONTAINERS):
            yield parent
        case ast.Attribute(attr=name) if name in _KEEP_THE_TEXT and isinstance(above, ast.Call):
            yield above
        case ast.Call(ast.Attribute(container, method)) if method in GROWING_METHODS:
            yield from _reads_after(cx, container, node)
        case ast.Call(callee) if last_name(callee) in _KEEP_THE_TEXT:
            yield parent
        case ast.Call():
            yield from _reads_in_callee(cx, parent, node)
        case ast.Assign([target]) | ast.AugAssign(target) | ast.AnnAssign(target):
            yield from _reads_after(cx, target, node)
        case ast.For(target) | ast.comprehension(target):
            within = parent if isinstance(parent, ast.For) else above
            yield from _reads(cx, target, within)


def _reads_in_callee(cx: Context, call: ast.Call, argument: ast.expr) -> Iterator[ast.expr]:
    """`line` in `def emit(self, line): self.body.writeline(line)`, if it is written as it is."""
    for function in _functions_by_name(cx).get(last_name(call.func), ()):
        is_bound = isinstance(cx.outline.parents[function], ast.ClassDef)
        for parameter in parameters_of(function):
            if argument_for(call, function, parameter.arg, is_bound=is_bound) is argument:
                for read in _reads(cx, ast.Name(parameter.arg), function):
                    taker = cx.outline.parents[read]
                    if isinstance(taker, ast.Call) and _is_writer(cx, taker):
                        yield read


@once_per_file
def _functions_by_name(cx: Context) -> dict[str, list[ast.FunctionDef]]:
    found = defaultdict(list)
    for function in cx.outline.all(ast.FunctionDef):
        found[function.name].append(function)
    return found


def _reads_after(cx: Context, target: ast.expr, value: ast.expr) -> Iterator[ast.expr]:
    function = cx.locator.scope_around(value).node
    variable = target.value if isinstance(target, ast.Subscript) else target
    return (read for read in _reads(cx, variable, function) if start_of(read) > start_of(value))


def _reads(cx: Context, variable: ast.expr, within: ast.AST | None) -> Iterator[ast.expr]:
    mentions = cx.outline.mentions(variable.id, within) if isinstance(variable, ast.Name) else []
    return (mention for mention in mentions if isinstance(mention.ctx, ast.Load))


def _has_punctuation(text: ast.expr) -> bool:
    """A call, a subscript or an operator. A name or a key that a generator returns has none."""
    parts = children_of(text.func if isinstance(text, ast.Call) else text)
    return bool(_PUNCTUATION.search("".join(string_literal(part) or "a" for part in parts)))


def _generates_code(cx: Context) -> bool:
    return is_within(cx.module.name, cx.profile.code_generators) or bool(printers_in_file(cx))


@once_per_file
def printers_in_file(cx: Context) -> list[ast.expr]:
    """One mention of each printer that the file uses."""
    found: dict[str, ast.expr] = {}
    for name in sorted(cx.profile.expression_printers.last_names):
        for node in (*cx.outline.mentions(name), *cx.outline.attributes(name)):
            if isinstance(getattr(node, "ctx", None), ast.Load):
                found.setdefault(ast.unparse(node), node)
    return list(found.values())
