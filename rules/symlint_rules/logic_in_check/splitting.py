"""`check(a and b)` as `check(a)` and then `check(b)`.

That keeps the order, the short circuit and each fact, and needs no helper.
"""

import ast
import itertools

from symlint.fixes.fixer import Fixer
from symlint.fixes.repetition import can_repeat
from symlint.model import Model
from symlint.syntax.nodes import key_of, last_name
from symlint_rules.shared.tracing.traced_code import checked_condition
from symlint_rules.shared.tracing.truths import Truths

_LOOSER_THAN_AND = (ast.BoolOp, ast.IfExp, ast.Lambda)
_NEED_BRACKETS = (ast.NamedExpr, ast.Yield, ast.YieldFrom)


def split(model: Model, fixer: Fixer, call: ast.Call, condition: ast.expr) -> bool:
    """Gives the fixer one check for each part, and says whether that could be done."""
    cx, truths = model.context, Truths(model)
    statement = cx.outline.parents[call]
    if not (isinstance(statement, ast.Expr) and checked_condition(cx, call) is condition):
        return False
    # This one returns False where the others raise, so the next statement would still run.
    expecting = model.profile.symint_helpers["expect"].name
    if expecting in cx.outline.original_names(last_name(call.func)):
        return False
    groups = _groups(truths, condition)
    if not groups or not can_repeat(cx.module.source, statement):
        return False
    asked = [group[-1] for group in groups[:-1]]
    if isinstance(condition, ast.Compare):
        asked = [condition]
    elif any(map(truths.is_number, asked)):
        return False
    for part in itertools.filterfalse(truths.is_truth_value, asked):
        fixer.unsafe(f"{model.quote(part)} may be no `bool` or `SymBool`, which the check rejects")
    for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
        if argument is not condition and not _is_inert(argument):
            fixer.unsafe(f"{model.quote(argument)} is then evaluated for each check")
    fixer.repeat(statement, condition, [_text(model, group) for group in groups])
    return True


def _groups(truths: Truths, condition: ast.expr) -> list[list[ast.expr]]:
    """Each ends with a symbolic part. A plain one may be no `bool`, so it stays with the next."""
    match condition:
        case ast.BoolOp(ast.And(), parts):
            are_symbolic = list(map(truths.is_symbolic, parts))
        case ast.Compare(left, [_, _, *_] as operators, others):
            if not all(map(truths.is_repeatable, others[:-1])):
                return []
            links = zip([left, *others], operators, others, strict=False)
            parts = [ast.Compare(first, [operator], [second]) for first, operator, second in links]
            are_symbolic = [truths.is_symbolic_link(condition, n) for n in range(len(parts))]
        case _:
            return []
    ends = [n + 1 for n, is_symbolic in enumerate(are_symbolic[:-1]) if is_symbolic]
    return [parts[start:end] for start, end in itertools.pairwise([0, *ends, len(parts)])]


def _text(model: Model, group: list[ast.expr]) -> str:
    source = model.context.module.source

    def spelled(node: ast.expr, is_loose: bool) -> str:
        text = source.segment(source.span(node))
        return f"({text})" if is_loose or isinstance(node, _NEED_BRACKETS) else text

    def written(part: ast.expr) -> str:
        if isinstance(part, ast.Compare) and part not in model.context.outline.parents:
            # A link of a chain. Its sides keep their spelling, such as `0x7FFF`.
            sides = part.left, *part.comparators
            left, right = (ast.Name(spelled(each, _binds_loosely(each))) for each in sides)
            return ast.unparse(ast.Compare(left, part.ops, [right]))
        return spelled(part, len(group) > 1 and isinstance(part, _LOOSER_THAN_AND))

    return " and ".join(map(written, group))


def _binds_loosely(side: ast.expr) -> bool:
    is_negation = isinstance(side, ast.UnaryOp) and isinstance(side.op, ast.Not)
    return is_negation or isinstance(side, (*_LOOSER_THAN_AND, ast.Compare))


def _is_inert(argument: ast.expr) -> bool:
    is_name = isinstance(argument, (ast.Name, ast.Attribute)) and key_of(argument) is not None
    return is_name or isinstance(argument, (ast.Lambda, ast.Constant))
