"""The type of a variable at one point, found by walking the flow graph backwards."""

import ast
from collections.abc import Iterator

from symlint.inference import arithmetic, calls, containers, narrowing, parameters
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.names import Symbol, Variable
from symlint.inference.types import Env, Frame, Type
from symlint.syntax.flow import Assumption, Binding, How, Join, Node, PossibleExit
from symlint.syntax.nodes import Definition, decorator_names
from symlint.syntax.reaching import Place, nearest
from symlint.syntax.scopes import Scope


def type_of_place(cx: Context, env: Env, place: Place | None, base: Type) -> Type:
    """`base` is the type of `a.b` or `a[0]` before any test or store. For a name, weak evidence."""
    return type_at(cx, env.frame, env.flow, place, base) if place else base


def type_at(cx: Context, frame: Frame, flow: Node | None, place: Place, base: Type) -> Type:
    node = nearest(frame.scope, flow, place)
    if node is None:
        return t.NEVER
    if type(node) is Node or (type(node) is Binding and node.how is not How.MUTATED):
        # The walk ends at this node, so there is no cycle for the solver to catch.
        return _type_after(cx, frame, node, place, base)
    return cx.solve((frame, node, place, base), lambda: _type_after(cx, frame, node, place, base))


def _type_after(cx: Context, frame: Frame, node: Node, place: Place, base: Type) -> Type:
    key, is_name = place.key, not place.parts
    if isinstance(node, Join):
        return t.union([type_at(cx, frame, source, place, base) for source in node.sources])
    if isinstance(node, Assumption):
        before = type_at(cx, frame, node.previous, place, base)
        return narrowing.narrow(cx, Env(frame, node.previous), node.test, node.holds, key, before)
    if isinstance(node, PossibleExit):
        exits = calls.never_returns(cx, node.call, Env(frame, node.previous))
        return t.NEVER if exits else type_at(cx, frame, node.previous, place, base)
    if not isinstance(node, Binding):
        return _type_on_entry(cx, frame, place, base)
    if node.key != key:
        return base
    if node.how is How.MUTATED:
        return mutated(cx, frame, node, type_at(cx, frame, node.previous, place, base))
    bound = bound_type(cx, frame, node)
    if is_name and node.serial >= 0 and frame.scope.is_rebound(key):
        bound = t.union([bound, t.UNKNOWN, *_rebound_inside(cx, frame, key)])
    return t.either(bound, base) if any(map(t.is_undecided, bound)) else bound


def _rebound_inside(cx: Context, frame: Frame, name: str) -> Iterator[Type]:
    """What the functions directly inside this one assign after `nonlocal name`."""
    scope = frame.scope
    for node in scope.graph.before if scope.is_function else ():
        inner = scope.child(node) if isinstance(node, ast.FunctionDef) else None
        if inner and isinstance(inner.graph.outer_names.get(name), ast.Nonlocal):
            for binding in inner.graph.bindings.get(name, ()):
                yield bound_type(cx, cx.frame(inner), binding)


def _type_on_entry(cx: Context, frame: Frame, place: Place, base: Type) -> Type:
    scope = frame.scope
    if scope.is_function and scope.binds(place.root):
        return base if place.parts else t.NEVER
    inner, outer = scope, frame.parent
    while outer and outer.scope.is_class and place.root not in inner.type_parameters:
        inner, outer = outer.scope, outer.parent
    if place.root in inner.type_parameters:
        return base if place.parts else t.UNKNOWN
    if outer is not None and outer.scope.is_function and not frame.ignores_flow:
        return _captured(cx, outer, inner, place, base)
    if place.parts:
        return base
    if scope.is_class and not frame.ignores_flow and scope.parent is not None:
        scope = scope.parent  # the class has not bound the name yet
    return symbol_type(cx, cx.resolver.lookup(scope, place.key))


def _captured(cx: Context, frame: Frame, inner: Scope, place: Place, base: Type) -> Type:
    """A closure may run as soon as it is defined, or after its variable's last assignment."""
    graph, definition = frame.scope.graph, inner.node
    assert isinstance(definition, Definition)
    defined_at = graph.before[definition]
    if defined_at is None:
        return t.NEVER
    points = [defined_at]
    later = [b for b in graph.bindings.get(place.key, ()) if b.serial > defined_at.serial]
    if later:
        points += [exit for line, exit in graph.exits if line > definition.lineno] or later
    return t.union([type_at(cx, frame, point, place, base) for point in points])


def symbol_type(cx: Context, symbol: Symbol) -> Type:
    if not isinstance(symbol, Variable):
        return cx.profile_type(symbol) if isinstance(symbol, t.Named) else (symbol,)
    scope, name = symbol

    def compute() -> Type:
        frame = cx.frame(scope)
        found = combined(cx, [(frame, binding) for binding in scope.bindings(name)])
        is_rebound = not scope.is_class and scope.is_rebound(name)
        return t.either(found, t.UNKNOWN) if is_rebound else found

    return cx.solve(symbol, compute)


def combined(cx: Context, bindings: list[tuple[Frame, Binding]]) -> Type:
    """The union of all that is assigned to a variable, unless an annotation gives a known type."""
    for frame, binding in bindings:
        if binding.how is How.DECLARED:
            declared = _declaration(cx, frame, binding)
            if not any(map(t.is_unknown, declared)):
                return declared
    stores = [pair for pair in bindings if not _is_overload(pair[1])] or bindings
    found = t.union([bound_type(cx, *pair) for pair in stores if pair[1].how is not How.MUTATED])
    for frame, binding in stores:
        if binding.how is How.MUTATED:
            found = mutated(cx, frame, binding, found)
    return t.unknown_where_empty(found)


def _is_overload(binding: Binding) -> bool:
    statement = binding.statement
    return binding.how is How.DEFINITION and (
        isinstance(statement, Definition)
        and not {"overload", "setter", "deleter"}.isdisjoint(decorator_names(statement))
    )


def bound_type(cx: Context, frame: Frame, binding: Binding) -> Type:
    return cx.solve((frame, binding), lambda: _bound_type(cx, frame, binding))


def _bound_type(cx: Context, frame: Frame, binding: Binding) -> Type:
    statement, value = binding.statement, binding.value
    env = Env(
        frame, frame.scope.start if _is_read_from_outside(frame, binding) else binding.evaluated_at
    )
    match binding.how:
        case How.PARAMETER:
            assert isinstance(value, ast.arg)
            return parameters.parameter_type(cx, frame, statement, value)
        case How.IMPORT:
            return symbol_type(cx, cx.resolver.imported(frame.scope.module, binding))
        case How.DEFINITION:
            assert isinstance(statement, Definition)
            scope = frame.scope.child(statement)
            closure = frame if frame.scope.is_function else None
            return (t.Class(scope) if scope.is_class else t.Function(scope, closure),)
        case How.DECLARED:
            assigned = cx.infer(value, env) if isinstance(value, ast.expr) else t.UNKNOWN
            return _reconciled(_declaration(cx, frame, binding), assigned)
        case How.AUGMENTED:
            assert isinstance(statement, ast.AugAssign)
            operands = (cx.infer(side, env) for side in (statement.target, statement.value))
            return arithmetic.binary(statement.op, *operands)
        case How.VALUE | How.ELEMENT:
            assert isinstance(value, ast.expr)
            found = cx.infer(value, env)
            if binding.how is How.ELEMENT:
                found = containers.element_of(cx.as_container(found))
            for step in binding.steps:
                found = containers.unpacked(cx.as_container(found), step)
            return found
    return t.UNKNOWN


def _is_read_from_outside(frame: Frame, binding: Binding) -> bool:
    """Never for the variable of a comprehension or a lambda, whose serial is negative."""
    return frame.ignores_flow and binding.serial >= 0


def _declaration(cx: Context, frame: Frame, binding: Binding) -> Type:
    statement, scope = binding.statement, frame.scope
    assert isinstance(statement, ast.AnnAssign)
    declared = cx.annotations.declared(scope, statement.annotation)
    return t.with_origin(declared, t.Origin(t.Basis.ANNOTATION, statement.annotation, scope.owner))


def _reconciled(declared: Type, assigned: Type) -> Type:
    """For `n: int = node.get_numel()`, the number that is assigned wins over the annotation."""
    is_known_number = all(isinstance(a, t.Number) and not t.is_unknown(a) for a in assigned)
    if is_known_number or any(map(t.is_unknown, declared)):
        return assigned
    is_understated = t.holds_symbolic(assigned) and not t.holds_symbolic(declared)
    return t.either(declared, assigned) if is_understated else declared


def mutated(cx: Context, frame: Frame, binding: Binding, container: Type) -> Type:
    """The container after `items.append(x)`, `items.extend(xs)` or `table[key] = x`."""
    if not any(isinstance(atom, (t.Collection, t.Mapping)) for atom in container):
        return container
    env = Env(
        frame, frame.scope.start if _is_read_from_outside(frame, binding) else binding.previous
    )
    key = value = t.UNKNOWN
    match binding.statement, binding.value:
        case ast.Assign(value=stored) | ast.AugAssign(value=stored), ast.Subscript() as target:
            value = cx.infer(stored, env)
            if isinstance(binding.statement, ast.AugAssign):
                value = arithmetic.binary(binding.statement.op, cx.infer(target, env), value)
            if isinstance(target.slice, ast.Slice):
                value = containers.element_of(value)
            elif any(isinstance(atom, t.Mapping) for atom in container):
                key = cx.infer(target.slice, env)
        case _, ast.Call(ast.Attribute(attr="extend" | "update"), [source]):
            added = cx.infer(source, env)
            key = value = containers.element_of(added)
            if any(isinstance(atom, t.Mapping) for atom in container):
                value = containers.value_of(added)
        case _, ast.Call(args=[*_, last] as arguments):
            key, value = cx.infer(arguments[0], env), cx.infer(last, env)
    # `options["size"] = n` says nothing about the values under other keys.
    return containers.widened(container, key, t.UNKNOWN if _names_a_field(binding.value) else value)


def _names_a_field(mutation: ast.AST | None) -> bool:
    match mutation:
        case ast.Subscript(slice=ast.Constant(str())) | ast.Call(args=[ast.Constant(str()), _]):
            return True
    return False
