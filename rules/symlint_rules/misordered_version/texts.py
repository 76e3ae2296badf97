"""Versions and architectures that are held as plain strings, and their orderings."""

import ast
import itertools
import re

from symlint.analysis.profile_lookup import fact_about, uncalled
from symlint.analysis.uses import values_of
from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.model import Model
from symlint.syntax.flow import How
from symlint.syntax.nodes import integer_literal, last_name
from symlint.syntax.reaching import reaching
from symlint_rules.misordered_version.parts import are_major_and_minor

_ARCHITECTURE = re.compile(r"(sm|compute)_?\d\d+[a-z]?|gfx\d\w+|([5-9]\d|1[0-2]\d)[af]?")
# Not dates and other numbers of a fixed width, which do sort as text.
_VERSION = re.compile(rf"v?\d{{1,2}}(\.(0|[1-9]\d?)){{1,2}}([a-z+][\w.]*)?|{_ARCHITECTURE.pattern}")
_KEEPS_TEXT = frozenset(
    {"split", "rsplit", "partition", "strip", "lstrip", "rstrip", "lower", "replace"}
    | {"removeprefix", "removesuffix"}
)
_DEEPEST = 6


def compares_texts(model: Model, node: ast.Compare) -> bool:
    """`triton.__version__ >= "3.3"`, or `arch >= "sm_90"` whatever `arch` is."""
    cx, sides = model.context, model.operands(node)
    if any(integer_literal(side) is not None for side in sides):
        return False
    for operator, pair in zip(node.ops, itertools.pairwise(sides), strict=True):
        versions = [side for side in pair if _is_version_text(cx, side)]
        others = [side for side in pair if side not in versions]
        if versions and isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            if all(_is_text(cx, side) for side in others):
                return True
            is_architecture = any(_names_an_architecture(cx, side) for side in versions)
            if is_architecture and all(model.value(side).is_unknown for side in others):
                return True
    return False


def sorts_texts(model: Model, call: ast.Call) -> bool:
    """`max(versions)`, `versions.sort()` or `min(version, "3.3")`, with no `key`."""
    cx, arguments = model.context, call.args
    if any(keyword.arg == "key" for keyword in call.keywords):
        return False
    if isinstance(call.func, ast.Attribute):
        return (
            call.func.attr == "sort" and not arguments and _holds_version_texts(cx, call.func.value)
        )
    if len(arguments) > 1:
        others = [argument for argument in arguments if not _is_version_text(cx, argument)]
        are_texts = others != arguments and all(_is_text(cx, other) for other in others)
    else:
        are_texts = any(_holds_version_texts(cx, argument) for argument in arguments)
    return are_texts and model.callee(call).builtin in ("sorted", "min", "max")


def _is_version_text(cx: Context, node: ast.expr, depth: int = 0) -> bool:
    """Whether this is a version or an architecture in a plain string, or a list of such."""
    if depth > _DEEPEST or not _may_be_version(cx, node):
        return False
    values = [value for value in values_of(cx, node) if getattr(value, "value", 0) is not None]
    found = [_is_version_value(cx, value, depth + 1) for value in values]
    return any(found) and all(f or _is_text(cx, v) for f, v in zip(found, values, strict=True))


def _may_be_version(cx: Context, node: ast.expr, depth: int = 0) -> bool:
    """Whether it is spelled as a version may be: `"3.3"`, `x.__version__`. Needs no inference."""
    if last_name(node) in cx.profile.version_strings.last_names:
        return True
    match node:
        case ast.Constant(str(text)):
            return text == "__version__" or bool(_VERSION.fullmatch(text))
        case ast.JoinedStr():
            return True
        case ast.Name(name) if depth < 2:
            return _may_hold_version(cx, name, depth + 1)
        case ast.Call(ast.Name("str" | "getattr" | "tuple" | "list"), arguments):
            parts = arguments
        case ast.Call(ast.Attribute(inner, method)) if method in _KEEPS_TEXT:
            parts = [inner]
        case ast.Call(inner) | ast.Subscript(inner):
            parts = [inner]
        case ast.BoolOp(_, parts) | ast.List(parts) | ast.Tuple(parts):
            pass
        case _:
            return False
    return any(_may_be_version(cx, part, depth) for part in parts)


@once_per_file
def _may_hold_version(cx: Context, name: str, depth: int) -> bool:
    parents = (cx.outline.parents[mention] for mention in cx.outline.mentions(name))
    return any(
        last_name(parent.value) != name and _may_be_version(cx, parent.value, depth)
        for parent in parents
        if isinstance(parent, (ast.Assign, ast.AnnAssign)) and parent.value
    )


def _is_version_value(cx: Context, node: ast.expr, depth: int) -> bool:
    """`"3.3"`, `triton.__version__.split(".")` or `str(torch.__version__)`."""
    scope, profile = cx.locator.scope_around(node), cx.profile

    def is_version(inner: ast.expr) -> bool:
        is_object = fact_about(cx, scope, inner, profile.version_objects)
        return bool(is_object) or _is_version_text(cx, inner, depth)

    match node:
        case ast.Constant(str(text)):
            return bool(_VERSION.fullmatch(text))
        case ast.JoinedStr(pieces):
            return _is_formatted_version(cx, pieces)
        case ast.Call(ast.Name("str"), [inner]) | ast.Subscript(inner):
            return is_version(inner)
        case ast.Call(ast.Attribute(inner, method)) if method in _KEEPS_TEXT:
            return is_version(inner)
        case ast.Call(ast.Name("tuple" | "list"), [inner]):
            return _is_version_text(cx, inner, depth)
        case ast.Call(ast.Name("getattr"), [owner, ast.Constant("__version__"), *_]):
            name = f"{cx.resolver.qualified_name(scope, owner)}.__version__"
            return not profile.version_objects.named(name)
        case ast.BoolOp(ast.Or(), parts) | ast.List(parts) | ast.Tuple(parts):
            return bool(parts) and all(_is_version_text(cx, part, depth) for part in parts)
    named = uncalled(node)
    if fact_about(cx, scope, named, profile.version_objects):
        return False
    return bool(fact_about(cx, scope, named, profile.version_strings)) and not any(
        isinstance(atom, (t.Instance, t.Number)) for atom in cx.type_of(node, weak_evidence=False)
    )


def _is_formatted_version(cx: Context, pieces: list[ast.expr]) -> bool:
    """`f"{major}.{minor}"`"""
    fields = [piece for piece in pieces if isinstance(piece, ast.FormattedValue)]
    if len(fields) != 2 or any(field.format_spec for field in fields):
        return False
    return are_major_and_minor(cx, fields[0].value, fields[1].value)


def _is_text(cx: Context, node: ast.expr) -> bool:
    """Whether this is a plain string, or a display of them."""
    if isinstance(node, (ast.List, ast.Tuple)):
        return all(_is_text(cx, item) for item in node.elts)
    return t.without_none(cx.type_of(node, weak_evidence=False)) == t.STR


def _names_an_architecture(cx: Context, node: ast.expr) -> bool:
    """Whether this is a literal such as "sm_90", which only a string can be compared with."""
    texts = [getattr(value, "value", None) for value in values_of(cx, node)]
    return all(isinstance(text, str) and _ARCHITECTURE.fullmatch(text) for text in texts)


def _sort_wrongly(items: list[ast.expr]) -> bool:
    """True of `["9.0", "10.0"]`, but not of `["8.0", "9.0"]`."""
    texts = [text for item in items if isinstance(text := getattr(item, "value", None), str)]
    if not all(_VERSION.fullmatch(text) for text in texts):
        return False
    numbers = [[int(digits) for digits in re.findall(r"\d+", text)] for text in sorted(texts)]
    return numbers != sorted(numbers)


def _holds_version_texts(cx: Context, node: ast.expr, depth: int = 0) -> bool:
    """Whether the elements of a collection are versions in plain strings."""
    match node:
        case _ if depth > _DEEPEST:
            return False
        case ast.ListComp(element) | ast.SetComp(element) | ast.GeneratorExp(element):
            return _is_version_text(cx, element)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            computed = (item for item in items if not isinstance(item, ast.Constant))
            return _sort_wrongly(items) or any(_is_version_text(cx, item) for item in computed)
        case ast.Call(ast.Name("list" | "set" | "tuple"), [inner]):
            return _holds_version_texts(cx, inner, depth + 1)
        case ast.Call(ast.Attribute(attr="append" | "add"), [element]):
            return not isinstance(element, ast.Constant) and _is_version_text(cx, element)
        case ast.Call(callee):
            return last_name(callee) not in _KEEPS_TEXT and _is_version_text(cx, node)
        case ast.Name():
            return any(
                _holds_version_texts(cx, binding.value, depth + 1)
                for binding in reaching(*cx.locator.place(node), node.id)
                if binding.how in (How.VALUE, How.DECLARED, How.MUTATED) and not binding.steps
                if isinstance(binding.value, ast.expr) and binding.value in cx.outline.parents
            )
    return False
