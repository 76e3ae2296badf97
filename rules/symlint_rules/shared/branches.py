"""What a test decides, once a proof lets symbolic sizes pass it.

Code that only numbers have reached may need numbers in any number of ways. So a fix is safe only
where no such code starts to run: the answer chooses between constants, and these decide nothing.
"""

import ast
from enum import Enum, auto

from symlint.analysis.destinations import follow
from symlint.analysis.profile_lookup import is_decorated_with
from symlint.analysis.references import Site, callers_of
from symlint.analysis.trail import Carrier, End, Ending, Moves
from symlint.analysis.uses import values_of
from symlint.analysis.values import Value, quote
from symlint.fixes.fixer import Fixer
from symlint.inference.context import Context
from symlint.inference.names import Variable
from symlint.model import Model
from symlint.syntax.nodes import integer_literal, walk
from symlint.syntax.scopes import Scope
from symlint_rules.shared import answers, options, partners
from symlint_rules.shared.harms import place_of

_MOST_USERS = 20


class _Form(Enum):
    TRUE = auto()  # an answer that is true more often after the fix
    FALSE = auto()
    CHOSEN = auto()  # a constant that the answer chooses, or text that holds one


def judge_branch(model: Model, fixer: Fixer, test: Site, *, passes: bool = True) -> None:
    """For a fix after which `test` is `passes` for more sizes. It is costly, so ask it last."""
    if not fixer.is_safe:
        fixer.unsafe("more sizes may then pass the test, and get other code or reach an error")
    elif doubt := partners.are_too_many(model.context) or _doubt(model.context, test, passes):
        fixer.unsafe(doubt)
    else:
        for other in partners.tests_alike(model, test.node):
            fixer.goes_with(other)


def _doubt(checked: Context, test: Site, passes: bool) -> str:
    if test.cx is not checked:
        return f"more sizes then pass the test on {place_of(checked, test)}"

    def onward(carrier: Carrier) -> Moves | None:
        # Another file may test the same remainder, and expect the same answer.
        is_read = carrier.cx is not checked and not carrier.slots
        return [End(carrier)] if is_read else _onward(carrier)

    start = Carrier(test.cx, test.node, form=_Form.TRUE if passes else _Form.FALSE)
    for end in follow([start], onward):
        if end.how is Ending.RETURNED or options.is_handed_on(end):
            continue
        where = place_of(checked, end.carrier.site)
        if isinstance(end.carrier.parent, ast.If | ast.IfExp | ast.While | ast.Assert | ast.BoolOp):
            return (
                f"more sizes then pass the test, and on {where} that decides what code runs, "
                "which may not take symbolic sizes"
            )
        return f"more sizes then pass the test, and its outcome was not followed beyond {where}"
    if cached := _cached_user(checked, test.scope):
        return f"the answer is then that of one graph, and `{cached.name}` caches it for all"
    if guess := answers.guess_before(test):
        where = f"{quote(guess.node)} on {place_of(checked, guess)}"
        return f"more sizes then pass the test, and {where} may have let the wrong ones reach it"
    return ""


def _cached_user(cx: Context, scope: Scope) -> Scope | None:
    """The function itself, or one that leads to it, if it is cached."""
    users = [(cx, scope)]
    for file, user in users:
        if user.is_function and is_decorated_with(file, user, cx.profile.caches):
            return user
        if user.is_function and len(users) < _MOST_USERS:
            callers = ((site.cx, site.scope) for site in callers_of(file, user).uses)
            users += [each for each in dict.fromkeys(callers) if each not in users]
    return None


def _onward(carrier: Carrier) -> Moves | None:
    cx, call, parent = carrier.cx, carrier.call, carrier.parent
    builtin = cx.callee_at(call.func).builtin if call and not call.keywords else None
    is_answer, holds = carrier.form in (_Form.TRUE, _Form.FALSE), carrier.form is _Form.TRUE
    if builtin == "print":
        return []
    if carrier.slots:
        if call and is_answer and builtin in ("any", "all") and _tests_each_size(carrier, holds):
            return [carrier.becomes(call, carrier.form)]
        return [] if options.reads_another(carrier) else None
    if is_answer:
        match parent:
            case ast.UnaryOp(ast.Not()):
                return [carrier.becomes(parent, _Form.FALSE if holds else _Form.TRUE)]
            case ast.Call() if builtin == "bool":
                return [carrier.to(parent)]
            case ast.BoolOp(_, values):
                others = (Site(cx, value) for value in values if value is not carrier.node)
                is_alike = all(answers.is_proof(other, holds) for other in others)
                return [carrier.to(parent) if is_alike else End(carrier)]
            case ast.IfExp(test, body, otherwise) if test is carrier.node:
                opened, avoided = (body, otherwise) if holds else (otherwise, body)
                return _chosen(carrier, opened) if _is_inert(avoided) else [End(carrier)]
            case ast.If():
                return _through_statement(carrier, parent, holds)
    match parent:
        case ast.FormattedValue(format_spec=None):
            text = cx.outline.parents[parent]
            assert isinstance(text, ast.JoinedStr)
            return [carrier.becomes(text, _Form.CHOSEN)]
        case ast.BinOp(left, ast.Add(), right):
            is_text = all(Value(cx.type_of(side)).is_text for side in (left, right))
            return [carrier.becomes(parent, _Form.CHOSEN) if is_text else End(carrier)]
        case ast.Compare():
            return [End(carrier)]
    return None


def _tests_each_size(carrier: Carrier, holds: bool) -> bool:
    """`all(n % 4 == 0 for n in node.get_size())`, which may now go further along the sizes."""
    cx = carrier.cx
    match carrier.node:
        case ast.GeneratorExp(test, [loop]) | ast.ListComp(test, [loop]) if not loop.ifs:
            return answers.is_proof(Site(cx, test), holds) and all(
                isinstance(sizes, ast.Call) and cx.callee_at(sizes.func).fact(cx.profile.returns)
                for sizes in values_of(cx, loop.iter)
            )
    return False


def _through_statement(test: Carrier, statement: ast.If, holds: bool) -> Moves:
    """Both ways only fill in variables and options, or both return."""
    cx = test.cx
    ways = [list(statement.body), list(statement.orelse)]
    if any(isinstance(last, ast.Return) for way in ways for last in way[-1:]):
        fields = vars(cx.outline.parents[statement]).values()
        block = next(each for each in fields if isinstance(each, list) and statement in each)
        for way in ways:
            if not way or not isinstance(way[-1], ast.Return):
                way += block[block.index(statement) + 1 :]
    opened, avoided = map(_effects, ways if holds else reversed(ways))
    if opened is None or avoided is None or not all(map(_is_inert, avoided.values())):
        return [End(test)]
    # A variable that only the new way sets was either set before, or could not be read.
    if any(place not in opened for place in avoided) or any(
        place not in avoided and not place.isidentifier() for place in opened
    ):
        return [End(test)]
    moves: Moves = []
    for value in opened.values():
        chosen, setting = _chosen(test, value), options.setting(cx.outline.statement_of(value))
        if setting and not any(isinstance(move, End) for move in chosen):
            chosen = options.reads(test, setting)
        moves += chosen
    return moves


def _effects(statements: list[ast.stmt]) -> dict[str, ast.expr] | None:
    """The value for each variable, option and `return`. None if the statements do anything else."""
    effects: list[tuple[str, ast.expr]] = []
    for statement in statements:
        match statement, options.setting(statement):
            case _, options.Setting(table, key, value):
                effects.append((f"{table.id}[{key}]", value))
            case ast.Return(ast.expr() as value), _:
                effects.append(("<result>", value))
            case ast.Assign([ast.Name(name)], value), _:
                effects.append((name, value))
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)), _:
                names = [target.id for target in targets if isinstance(target, ast.Name)]
                if not len(names) == len(targets) == len(values):
                    return None
                effects += zip(names, values, strict=True)
            case ast.Pass(), _:
                pass
            case _:
                return None
    return dict(effects) if len(dict(effects)) == len(effects) else None


def _chosen(test: Carrier, value: ast.expr) -> Moves:
    return [test.becomes(value, _Form.CHOSEN) if _is_constant(Site(test.cx, value)) else End(test)]


def _is_constant(site: Site) -> bool:
    """A literal, a tuple of constants, or a name that a module always binds to a literal."""
    cx, node = site
    if isinstance(node, ast.Tuple):
        return all(_is_constant(Site(cx, item)) for item in node.elts)
    symbol = cx.resolver.symbol(site.scope, node) if isinstance(node, ast.Name) else None
    is_global = isinstance(symbol, Variable) and all(
        getattr(binding.statement, "col_offset", None) == 0 for binding in symbol.bindings
    )
    value = symbol.scope.sole_value(symbol.name) if isinstance(symbol, Variable) else node
    is_literal = isinstance(value, ast.Constant) or integer_literal(value) is not None
    return is_literal and (is_global or value is node)


def _is_inert(value: ast.expr) -> bool:
    """Nothing is missed if it is no longer evaluated."""
    plain = ast.Constant | ast.Name | ast.JoinedStr | ast.FormattedValue | ast.Tuple | ast.UnaryOp
    return all(isinstance(part, plain) for part in walk(value))
