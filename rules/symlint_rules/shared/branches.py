"""The code that a proof lets symbolic sizes into, where before only numbers passed the test."""

import ast
from collections.abc import Iterator
from enum import Enum, auto

from symlint.analysis.destinations import follow
from symlint.analysis.references import Site, callers_of
from symlint.analysis.trail import Carrier, End, Ending, Moves, Slot
from symlint.analysis.values import Value, quote
from symlint.fixes.fixer import Fixer
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.syntax.flow import How
from symlint.syntax.nodes import last_name, start_of, string_literal, walk
from symlint.syntax.reaching import reaching
from symlint.syntax.scopes import Scope
from symlint_rules.shared import takers
from symlint_rules.shared.harms import Harm, harm_at, place_of

_READS = ast.Name | ast.Attribute | ast.Subscript | ast.Call
_ARITHMETIC = ast.Add | ast.Sub | ast.Mult | ast.Div | ast.FloorDiv | ast.Mod | ast.Pow
_RECORDING = frozenset({"append", "add", "extend", "setdefault", "update"})
_MOST_FUNCTIONS = 8


class _Form(Enum):
    TRUE = auto()  # an answer that is true more often after the fix
    FALSE = auto()
    RELATION = auto()  # of symbolic values, which has no truth value


_ANSWERS = _Form.TRUE, _Form.FALSE


def judge_branch(checked: Context, fixer: Fixer, test: Site, *, passes: bool = True) -> None:
    """For a fix after which `test` is `passes` for more sizes. It is costly, so ask it last."""
    if not fixer.is_safe:
        fixer.unsafe("more sizes may then pass the test, and get other code or reach an error")
    elif doubt := _doubt(checked, test, passes):
        fixer.unsafe(doubt)


def _doubt(checked: Context, test: Site, passes: bool) -> str:
    opened = _Opened()
    start = Carrier(test.cx, test.node, form=_Form.TRUE if passes else _Form.FALSE)
    for end in follow([start], opened):
        if harm_at(end) not in (Harm.RETURNED, Harm.PRINTED):
            where = place_of(checked, end.carrier.site)
            return f"more sizes then pass the test, and its answer was not followed beyond {where}"
    if opened.fails:
        return "the test leads straight to an error, which more sizes would then raise"
    unseen = opened.enter_calls()
    ends = follow(list(_reads_of_sizes(opened.code)), _through_arithmetic)
    if site := unseen or next((_use_at(end) for end in ends if not _is_harmless(end)), None):
        where = f"{quote(site.node)} on {place_of(checked, site)}"
        return f"symbolic sizes then pass the test and reach {where}, which may not take them"
    if site := next(filter(_has_callers, opened.telling), None):
        where = place_of(checked, site)
        return f"more sizes then pass the test on {where}, and other code may act on the outcome"
    return ""


def _has_callers(test: Site) -> bool:
    """An attribute counts too, as any method may read it."""
    function = test.scope.owner
    if not function.is_function or test.cx.is_confined:
        return True
    stores = (n for n in walk(function.node) if isinstance(getattr(n, "ctx", None), ast.Store))
    found = callers_of(test.cx, function)
    return (
        any(isinstance(node, ast.Attribute) for node in stores)
        or bool(found.uses or found.others)
        or not found.is_complete
    )


def _use_at(end: End) -> Site:
    use = end.carrier.call or end.carrier.parent
    return Site(end.carrier.cx, use) if isinstance(use, ast.expr) else end.carrier.site


class _Opened:
    """Follows an answer to the tests that it decides, and notes the code that then runs more."""

    def __init__(self) -> None:
        self.code: list[tuple[Context, ast.AST]] = []
        self.fails = False
        self.telling: list[Site] = []
        """The tests whose outcome may show in what their function returns or stores."""

    def __call__(self, carrier: Carrier) -> Moves | None:
        cx, node, parent = carrier.cx, carrier.node, carrier.parent
        holds = carrier.form is _Form.TRUE
        if carrier.call and cx.callee_at(carrier.call.func).builtin in ("bool", "any", "all"):
            return [carrier.becomes(carrier.call, carrier.form)]
        if carrier.slots:
            return None
        code: list[ast.AST]
        onward: Moves = []
        match parent:
            case ast.UnaryOp(ast.Not()):
                return [carrier.becomes(parent, _Form.FALSE if holds else _Form.TRUE)]
            case ast.BoolOp(operator, values):
                goes_on = isinstance(operator, ast.And) == holds
                code, onward = [*values[values.index(node) + 1 :]] * goes_on, [carrier.to(parent)]
            case ast.IfExp(test, body, otherwise) if test is node:
                # The chosen value may be a flag that decides a later test.
                code = [body if holds else otherwise, *self._rest(carrier.site)]
                is_size = not all(Value(cx.type_of(each)).is_text for each in (body, otherwise))
                onward = [carrier.becomes(parent, form) for form in _ANSWERS * is_size]
            case ast.If(_, body, otherwise) | ast.While(_, body, otherwise):
                code = [*(body if holds else otherwise)]
                self.fails |= any(isinstance(statement, ast.Raise) for statement in code)
                if not all(_is_inert(cx, statement) for statement in (*body, *otherwise)):
                    avoided = {n for each in (otherwise if holds else body) for n in walk(each)}
                    code += [each for each in self._rest(carrier.site) if each not in avoided]
            case ast.Assert(test) if test is node:
                code, self.fails = self._rest(carrier.site), self.fails or not holds
            case ast.comprehension() | ast.match_case():
                whole = parent if isinstance(parent, ast.match_case) else cx.outline.parents[parent]
                code = [whole, *self._rest(carrier.site)]
            case _:
                return None
        self.code += [(cx, part) for part in code]
        return onward

    def _rest(self, test: Site) -> list[ast.AST]:
        self.telling.append(test)
        return _from_here_on(test)

    def enter_calls(self) -> Site | None:
        """Add the bodies of the functions that the code runs. Gives a call that cannot be read."""
        entered: list[Scope] = []
        for cx, root in self.code:
            for node in (node for node in walk(root) if isinstance(node, ast.Call | ast.Attribute)):
                functions = _functions_run_by(cx, node)
                if functions is None or (functions and cx.is_confined):
                    return Site(cx, node)
                for function in (each for each in functions if each not in entered):
                    entered.append(function)
                    home = cx.of_module(function.module)
                    self.code += [(home, statement) for statement in function.function.body]
                if len(entered) > _MOST_FUNCTIONS:
                    return Site(cx, node)
        return None


def _functions_run_by(cx: Context, node: ast.Call | ast.Attribute) -> list[Scope] | None:
    """By a call or a property. None if it is neither described nor written out."""
    if isinstance(node, ast.Attribute):
        owners = (atom.cls for atom in cx.type_of(node.value) if isinstance(atom, t.Instance))
        classes = (cls for owner in owners for cls in cx.hierarchy.ancestry(owner).classes)
        members = (found for cls in classes for found in cls.definitions(node.attr))
        is_called = getattr(cx.outline.parents[node], "func", None) is node
        return [] if is_called else [member for member in members if member.is_function]
    callee = cx.callee_at(node.func)
    if callee.builtin or _is_described(cx, node) or _records(node):
        return []
    functions = [function.scope for function in callee.functions]
    return functions if 0 < len(functions) == len(callee.atoms) else None


def _is_inert(cx: Context, statement: ast.stmt) -> bool:
    """`options.setdefault("EVEN", True)`, where no test in the function looks at that option."""
    match statement:
        case ast.Pass():
            return True
        case ast.Assign([ast.Subscript(ast.Name() as options, key)], ast.Constant()):
            pass
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name() as options, "setdefault"), [key, ast.Constant()])
        ):
            pass
        case _:
            return False
    function = Site(cx, options).scope
    bindings = reaching(*cx.locator.place(options), options.id)
    is_own = function.binds(options.id) and How.PARAMETER not in (each.how for each in bindings)
    mentions = cx.outline.mentions(options.id, function.node)
    return is_own and not any(_may_test(cx, mention, string_literal(key)) for mention in mentions)


def _may_test(cx: Context, options: ast.Name, key: str | None) -> bool:
    """Whether this mention reads the option, or asks whether there is any."""
    parent = cx.outline.parents[options]
    outer = cx.outline.parents[parent]
    match parent, outer:
        case ast.Subscript(_, asked, ast.Load()), _:
            return key is None or string_literal(asked) == key
        case ast.Attribute(_, "get" | "pop" | "setdefault"), ast.Call(_, [asked, *_]):
            is_dropped = isinstance(cx.outline.parents[outer], ast.Expr)
            return not is_dropped and (key is None or string_literal(asked) == key)
        case ast.Compare(asked, [ast.In() | ast.NotIn()]), _:
            return key is None or string_literal(asked) == key
    return _is_tested(options, parent) or last_name(getattr(parent, "func", parent)) == "len"


def _is_tested(node: ast.expr, parent: ast.AST) -> bool:
    is_logical = isinstance(getattr(parent, "op", None), ast.Not | ast.And | ast.Or)
    return is_logical or getattr(parent, "test", None) is node


def _from_here_on(test: Site) -> list[ast.AST]:
    """The simple statements and the headers that may run after the test, in its function."""
    around = [test.node, *test.cx.outline.ancestors(test.node)]
    loops = [node for node in around if isinstance(node, ast.For | ast.While)]
    start, own = start_of(loops[-1] if loops else test.node), set(around)

    def parts(node: ast.AST) -> Iterator[ast.AST]:
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from parts(child)
            elif child not in own and start_of(child) >= start:
                yield child

    function = test.scope.owner.node
    statement = test.cx.outline.statement_of(test.node)
    # What a loop goes over is evaluated once, before any test in it.
    once = {loop.iter for loop in loops[-1:] if isinstance(loop, ast.For)}
    stubs = {getattr(statement, "msg", None), *once}
    return [part for part in parts(function) if part not in stubs]


def _reads_of_sizes(code: list[tuple[Context, ast.AST]]) -> Iterator[Carrier]:
    """Of symbolic values, and of those of which nothing is known, as they may be the same."""
    for cx, node in dict.fromkeys((cx, node) for cx, root in code for node in walk(root)):
        if isinstance(node, _READS) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            found, parent = cx.type_of(node), cx.outline.parents[node]
            if Value(found).may_be_symbolic:
                yield Carrier(cx, node)
            elif t.holds_symbolic(found):
                yield Carrier(cx, node, (Slot(),))
            elif any(map(t.is_unknown, found)) and not _is_only_a_step(node, parent):
                yield Carrier(cx, node)


def _is_only_a_step(node: ast.expr, parent: ast.AST) -> bool:
    """`x` in `x.y`, `x[0]` or `x()`, which are judged as a whole, and a result that is dropped."""
    is_base = isinstance(parent, ast.Attribute | ast.Subscript | ast.Expr) and parent.value is node
    return is_base or (isinstance(parent, ast.Call) and parent.func is node)


def _records(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and call.func.attr in _RECORDING


def _is_described(cx: Context, call: ast.Call) -> bool:
    """Whether the profile says what the call does."""
    return bool(
        takers.role_of(cx, call)
        or takers.is_consumer(cx, call)
        or takers.is_listed(cx, call, cx.profile.holders)
        or cx.callee_at(call.func).fact(cx.profile.returns)
    )


def _through_arithmetic(carrier: Carrier) -> Moves | None:
    cx, call, parent = carrier.cx, carrier.call, carrier.parent
    if call and _is_described(cx, call):
        # A hint or a guard raises on a size that depends on data, and `Integer` on any symbol.
        if Value(cx.type_of(call)).is_concrete or takers.records_a_fact(cx, call):
            return [End(carrier)]
        is_relation = takers.sympy_name(cx, call) and not Value(cx.type_of(call)).may_be_number
        return [carrier.becomes(call, _Form.RELATION)] * bool(is_relation)
    if carrier.slots or carrier.form:
        return None
    match parent:
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
            return [carrier.becomes(parent, _Form.RELATION)]
        case ast.BinOp(left, operator, right) if isinstance(operator, _ARITHMETIC):
            other = Value(cx.type_of(right if carrier.node is left else left))
            is_checked = isinstance(operator, ast.Mod) and _decides_an_error(cx, parent)
            return [End(carrier) if is_checked or not other.may_be_number else carrier.to(parent)]
        case ast.UnaryOp(ast.USub()):
            return [carrier.to(parent)]
    return None


def _decides_an_error(cx: Context, node: ast.expr) -> bool:
    """`assert n % 4 == 0` fails on a symbol, whatever a prover knows of it."""
    statement = cx.outline.statement_of(node)
    branches = (*statement.body, *statement.orelse) if isinstance(statement, ast.If) else ()
    return isinstance(statement, ast.Assert) or any(isinstance(s, ast.Raise) for s in branches)


def _is_remainder(site: Site) -> bool:
    mod, node = site.cx.profile.mod, site.node
    if isinstance(node, ast.Call):
        return mod is not None and last_name(node.func) == mod.name
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod)


def _is_harmless(end: End) -> bool:
    """Plain text, a class test and a further test of divisibility take a symbol as a number."""
    carrier, harm, parent = end.carrier, harm_at(end), end.carrier.parent
    if carrier.call:
        builtin = carrier.cx.callee_at(carrier.call.func).builtin
        return builtin in ("isinstance", "str", "repr", "print")
    if harm is Harm.PRINTED:
        return isinstance(parent, ast.FormattedValue) and not parent.format_spec
    is_remainder = _is_remainder(carrier.site)
    is_test = _is_tested(carrier.node, parent) or (harm is Harm.COMPARED and is_remainder)
    if end.how is Ending.USED and carrier.form is None and is_test:
        return not _decides_an_error(carrier.cx, carrier.node)
    return harm is Harm.RETURNED
