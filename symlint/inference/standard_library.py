"""What Python's own functions and container methods do to the types that pass through them."""

import ast
from collections.abc import Callable

from symlint.inference import arithmetic
from symlint.inference import types as t
from symlint.inference.containers import element_of, subscripted
from symlint.inference.context import Context, once_per_file
from symlint.inference.types import Env, Type
from symlint.syntax.nodes import last_name

_FIXED: dict[str, Type] = {
    **dict.fromkeys(["builtins.int", "builtins.hash", "operator.index"], t.INT),
    **dict.fromkeys(["math.ceil", "math.floor", "math.gcd", "math.lcm"], t.INT),
    **dict.fromkeys(["builtins.len", "builtins.ord", "builtins.id"], t.COUNT),
    **dict.fromkeys(["builtins.float", "math.sqrt", "math.log", "math.log2"], t.FLOAT),
    **dict.fromkeys(["builtins.str", "builtins.repr", "builtins.format"], t.STR),
    **dict.fromkeys(["builtins.str.join", "builtins.str.format", "textwrap.dedent"], t.STR),
    **dict.fromkeys(["os.getenv", "os.environ.get"], t.STR + t.NONE),
    **dict.fromkeys(
        ["builtins.bool", "builtins.isinstance", "builtins.all", "builtins.any"], t.BOOL
    ),
}
_SAME_ELEMENTS = frozenset(
    {"builtins.sorted", "builtins.reversed", "builtins.iter", "itertools.islice", "itertools.cycle"}
)
_OPERATORS: dict[str, ast.operator] = {
    "mul": ast.Mult(),
    "add": ast.Add(),
    "sub": ast.Sub(),
    "mod": ast.Mod(),
    "floordiv": ast.FloorDiv(),
}


def result_of(cx: Context, callee: t.Named, call: ast.Call, env: Env) -> Type:
    name = callee.name
    if name in _FIXED:
        return _FIXED[name]

    def argument(position: int) -> Type:
        if position >= len(call.args) or isinstance(call.args[position], ast.Starred):
            return t.UNKNOWN
        return cx.as_container(cx.infer(call.args[position], env))

    def keyword(name: str) -> Type:
        return t.union(cx.infer(each.value, env) for each in call.keywords if each.arg == name)

    def each_argument() -> list[Type]:
        return [
            element_of(cx.infer(node, env)) if isinstance(node, ast.Starred) else argument(position)
            for position, node in enumerate(call.args)
        ]

    if callee.receiver is not None:
        return _method_result(callee.receiver, name.rpartition(".")[2], call, argument)
    if name in _SAME_ELEMENTS or cx.annotations.is_collection(name):
        return t.collection_of(element_of(argument(0)) if call.args else t.NEVER)
    if name.startswith("operator.") and (operation := _OPERATORS.get(name.partition(".")[2])):
        return arithmetic.binary(operation, argument(0), argument(1))
    match name.removeprefix("builtins."):
        case "typing.cast" if len(call.args) == 2:
            declared = cx.annotations.declared(env.frame.scope, call.args[0])
            given = argument(1)  # a cast changes nothing at run time
            return given if t.holds_symbolic(given) and t.holds_symbolic(declared) else declared
        case "copy.copy" | "copy.deepcopy":
            return cx.infer(call.args[0], env) if call.args else t.UNKNOWN
        case "dict" if call.keywords and not call.args and all(k.arg for k in call.keywords):
            return t.record_of({k.arg or "": cx.infer(k.value, env) for k in call.keywords})
        case "dict" | "collections.OrderedDict":
            return _dictionary(argument(0) if call.args else t.NEVER, bool(call.keywords))
        case "collections.defaultdict":
            return t.mapping_of(t.NEVER, t.UNKNOWN)
        case "range":
            signs = [getattr(atom, "sign", None) for type_ in each_argument() for atom in type_]
            counts_up = len(call.args) == 1 or set(signs) == {t.Sign.NONNEGATIVE}
            unsure = (
                arithmetic.with_sign(t.INT, t.Sign.NEGATED) if t.Sign.NEGATED in signs else t.INT
            )
            return t.collection_of(t.COUNT if counts_up else unsure)
        case "enumerate":
            count = t.INT if call.args[1:] or call.keywords else t.COUNT
            return t.collection_of(t.tuple_of([count, element_of(argument(0))]))
        case "zip" | "itertools.product" | "itertools.zip_longest":
            if any(isinstance(node, ast.Starred) for node in call.args):
                return _transposed(t.union(each_argument()))
            items = (t.either(element_of(each), keyword("fillvalue")) for each in each_argument())
            return t.collection_of(t.tuple_of(items))
        case "itertools.chain":
            return t.collection_of(element_of(t.union(each_argument())))
        case "itertools.chain.from_iterable":
            return t.collection_of(element_of(element_of(argument(0))))
        case "filter":
            return t.collection_of(element_of(argument(1)))
        case "map" if len(call.args) == 2:
            return t.collection_of(
                cx.infer(_applied_to_element(cx, call.args[0], call.args[1]), env)
            )
        case "next":
            return t.union([element_of(argument(0)), *each_argument()[1:]])
        case "min" | "max":
            found = element_of(argument(0)) if len(call.args) == 1 else t.union(each_argument())
            return t.either(found, keyword("default"))
        case "abs":
            return arithmetic.with_sign(argument(0), t.Sign.NONNEGATIVE)
        case "sum" | "math.prod":
            start = argument(1) if len(call.args) > 1 else keyword("start") or t.COUNT
            return t.either(start, arithmetic.binary(ast.Add(), start, element_of(argument(0))))
        case "functools.reduce" if call.args and last_name(call.args[0]) in _OPERATORS:
            element = element_of(argument(1))
            start = argument(2) if len(call.args) > 2 else element
            operator = _OPERATORS[last_name(call.args[0])]
            return t.either(start, arithmetic.binary(operator, start, element))
        case "divmod":
            operators = ast.FloorDiv(), ast.Mod()
            return t.tuple_of(arithmetic.binary(op, argument(0), argument(1)) for op in operators)
    return t.UNKNOWN


def _dictionary(source: Type, has_keywords: bool) -> Type:
    results = [t.mapping_of(t.STR, t.UNKNOWN) if has_keywords else t.mapping_of(t.NEVER, t.NEVER)]
    for atom in source:
        if isinstance(atom, t.Mapping):
            results.append((atom,))
            continue
        for pair in element_of((atom,)):
            is_pair = isinstance(pair, t.Tuple) and len(pair.items) == 2
            results.append(
                t.mapping_of(*getattr(pair, "items", ()) if is_pair else [t.UNKNOWN] * 2)
            )
    return t.union(results)


def _transposed(rows: Type) -> Type:
    """`zip(*rows)`."""
    return t.union(
        t.tuple_of(map(t.collection_of, row.items))
        if isinstance(row, t.Tuple)
        else t.collection_of(t.collection_of(element_of((row,))))
        for row in rows
    )


def _method_result(
    receiver: t.Atom, method: str, call: ast.Call, argument: Callable[[int], Type]
) -> Type:
    if method == "copy":
        return (receiver,)
    if isinstance(receiver, t.Mapping):
        match method:
            case "keys":
                return t.collection_of(receiver.key)
            case "values":
                return t.collection_of(receiver.value)
            case "items":
                return t.collection_of(t.tuple_of([receiver.key, receiver.value]))
            case "get" | "pop" | "setdefault":
                missing = t.NEVER if method == "pop" else t.NONE
                found = subscripted((receiver,), call.args[0]) if call.args else t.UNKNOWN
                return t.either(found, argument(1) if call.args[1:] else missing)
        return t.UNKNOWN
    match method:
        case "pop" | "popleft":
            return element_of((receiver,))
        case "index" | "count":
            return t.COUNT
        case "intersection" | "difference":
            return (receiver,)
        case "union":
            return t.collection_of(element_of(t.either((receiver,), argument(0))))
    return t.UNKNOWN


@once_per_file
def _applied_to_element(_: Context, function: ast.expr, iterable: ast.expr) -> ast.Call:
    """`function(next(iterable))`, which is what `map` computes.

    The node is built once, since the solver recognises a cycle by meeting the same node again.
    """
    return ast.copy_location(ast.Call(function, [element_taken(iterable)], []), function)


def element_taken(iterable: ast.expr) -> ast.expr:
    """`next(iterable)`"""
    take = ast.copy_location(ast.Name("next"), iterable)
    return ast.copy_location(ast.Call(take, [iterable], []), iterable)
