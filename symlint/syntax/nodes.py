"""Questions that the syntax tree alone answers."""

import ast
import bisect
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from symlint.source import Source
from symlint.source.interpreter import no_warnings
from symlint.source.type_parameters import mark, type_parameters

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
Definition = FunctionNode | ast.ClassDef
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

_LEAF_FIELDS = frozenset(
    {"ctx", "op", "ops", "id", "attr", "name", "arg", "kind", "module", "level", "type_comment"}
    | {"conversion", "is_async", "simple", "asname", "rest", "kwd_attrs", "type_ignores"}
    | {"is_lazy"}
)
_LEAF_NODES = (ast.Constant, ast.MatchSingleton, ast.Global, ast.Nonlocal)
_NESTED = frozenset({ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda})


def _kinds_under(kind: type[ast.AST]) -> list[type[ast.AST]]:
    return [kind, *(found for inner in kind.__subclasses__() for found in _kinds_under(inner))]


CHILD_FIELDS = {
    kind: tuple(name for name in kind._fields if name not in _LEAF_FIELDS)
    for kind in _kinds_under(ast.AST)
} | dict.fromkeys(_LEAF_NODES, ())


start_of: Callable[[ast.expr | ast.stmt | ast.pattern], tuple[int, int]] = attrgetter(
    "lineno", "col_offset"
)


def end_of(node: ast.expr | ast.stmt | ast.pattern) -> tuple[int, int]:
    return node.end_lineno or node.lineno, node.end_col_offset or 0


def first_line(statement: ast.stmt) -> int:
    """The line on which a statement starts, counting its decorators."""
    decorators = statement.__dict__.get("decorator_list")
    first: ast.expr | ast.stmt = decorators[0] if decorators else statement
    return first.lineno


def holds_a_line(statement: ast.stmt, lines: Sequence[int]) -> bool:
    """`lines` are in order."""
    position = bisect.bisect_left(lines, first_line(statement))
    return position < len(lines) and lines[position] <= (statement.end_lineno or 0)


def last_name(node: ast.AST) -> str:
    """`c` for `c` and for `a.b.c`."""
    if type(node) is ast.Name:
        return node.id
    return node.attr if type(node) is ast.Attribute else ""


def root_of(node: ast.expr) -> ast.expr:
    """`a` for `a` and for `a.b.c`."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node


def integer_literal(node: ast.AST | None) -> int | None:
    if type(node) is ast.Constant:
        return node.value if type(node.value) is int else None
    match node:
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
            return -value
    return None


def key_of(node: ast.AST) -> str | None:
    """The key under which the flow graph tracks `x`, `x.a`, `x[0]` or `x.getter()`: its text."""
    if type(node) is ast.Name:
        return node.id
    if type(node) is ast.Attribute:
        base, suffix = node.value, f".{node.attr}"
    elif type(node) is ast.Subscript:
        literal = integer_literal(node.slice)
        if isinstance(node.slice, ast.Constant) or literal is not None:
            index: str | None = repr(getattr(node.slice, "value", literal))
        else:
            index = key_of(node.slice)
        if index is None:
            return None
        base, suffix = node.value, f"[{index}]"
    elif type(node) is ast.Call and not node.args and not node.keywords:
        base, suffix = node.func, "()"
    else:
        return None
    prefix = key_of(base)
    return prefix and prefix + suffix


def parts_of(node: ast.AST) -> list[str]:
    """`a.b` and `a` for `a.b.c`. An assignment to any of them changes what the key means."""
    parts = []
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        if isinstance(node, ast.Subscript) and (index := key_of(node.slice)):
            parts += [index, *parts_of(node.slice)]
        node = node.func if isinstance(node, ast.Call) else node.value
        parts.append(key_of(node) or "")
    return parts


def parameters_of(node: FunctionNode | ast.Lambda) -> list[ast.arg]:
    arguments = node.args
    variadic = [found for found in (arguments.vararg, arguments.kwarg) if found]
    return [*positional_parameters(node), *arguments.kwonlyargs, *variadic]


def positional_parameters(node: FunctionNode | ast.Lambda) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args]


def default_of(function: FunctionNode | ast.Lambda, parameter: ast.arg) -> ast.expr | None:
    signature = function.args
    if not (signature.defaults or signature.kw_defaults):
        return None
    pairs = (
        *zip(positional_parameters(function)[::-1], signature.defaults[::-1], strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    )
    return next((default for own, default in pairs if own is parameter), None)


def decorator_names(node: Definition) -> list[str]:
    return [
        last_name(decorator.func if isinstance(decorator, ast.Call) else decorator)
        for decorator in node.decorator_list
    ]


def children_of(node: ast.AST) -> list[ast.AST]:
    """A quicker `ast.iter_child_nodes`, without the operators and the contexts."""
    children: list[ast.AST] = []
    for name in CHILD_FIELDS[type(node)]:
        if child := node.__dict__.get(name):
            children += filter(None, child) if type(child) is list else (child,)
    return children


def walk(root: ast.AST) -> Iterator[ast.AST]:
    """Breadth first, as `ast.walk` is."""
    nodes = [root]
    for node in nodes:
        nodes += children_of(node)
        yield node


def walk_own(root: ast.AST) -> Iterator[ast.AST]:
    """The nodes under `root` that do not belong to a nested function or class."""
    stack = children_of(root)
    while stack:
        node = stack.pop()
        yield node
        if type(node) not in _NESTED:
            stack += children_of(node)


def argument_for(
    call: ast.Call, function: FunctionNode, name: str, *, is_bound: bool
) -> ast.expr | None:
    for keyword in call.keywords:
        if keyword.arg == name:
            return keyword.value
    parameters = positional_parameters(function)[is_bound:]
    for parameter, argument in zip(parameters, call.args, strict=False):
        if isinstance(argument, ast.Starred):
            break
        if parameter.arg == name:
            return argument
    return None


def parse_quoted(string: ast.Constant) -> ast.expr | None:
    """The expression in a quoted annotation, or None if the string holds none."""
    try:
        with no_warnings():
            found = ast.parse(f"({string.value!s}\n)", mode="eval").body
    except (SyntaxError, ValueError, MemoryError):
        return None
    mark([found], type_parameters(string))
    return found


def text_of(statement: ast.stmt, source: Source) -> str:
    """The whole lines of a statement, with its decorators."""
    return "".join(source.lines[first_line(statement) - 1 : statement.end_lineno])


def unstarred(node: ast.expr) -> ast.expr:
    """`x` for both `x` and `*x`."""
    return node.value if isinstance(node, ast.Starred) else node


def string_literal(node: ast.AST) -> str | None:
    return node.value if type(node) is ast.Constant and type(node.value) is str else None
