"""The type of an expression, evaluated lazily.

Each checked file gets an Inference of its own, and nothing inferred is shared between files. So a
file's findings cannot depend on which files were checked before it.
"""

import ast

from symlint.profiles import Profile
from symlint.semantic import arithmetic, calls, containers, members, usage_hints, variables
from symlint.semantic import types as t
from symlint.semantic.annotations import Annotations, constant_type
from symlint.semantic.callees import Callee
from symlint.semantic.classes import Hierarchy
from symlint.semantic.frames import CallSite, Env, Frame, InlineFlow, Locator
from symlint.semantic.modules import Module
from symlint.semantic.outline import Outline
from symlint.semantic.reaching import Place
from symlint.semantic.resolver import Resolver
from symlint.semantic.scopes import Scope
from symlint.semantic.solver import Solver
from symlint.semantic.types import Type

_LONGEST_DISPLAY = 200  # items of a literal that are looked at; generated tables are far longer
_DEEPEST_CALL = 3  # beyond this, a helper is inferred without its arguments


class Inference:
    def __init__(
        self, module: Module, outline: Outline, resolver: Resolver, profile: Profile
    ) -> None:
        self.module = module
        self.outline = outline
        self.resolver = resolver
        self.profile = profile
        self.hierarchy = Hierarchy(resolver, profile)
        self.annotations = Annotations(resolver, self.hierarchy, profile)
        self.inline = InlineFlow()
        self.locator = Locator(module.scope, self.inline, outline)
        self._locators = {module.scope: self.locator}
        self._solver = Solver()
        self.solve = self._solver.solve
        self._call_frames: dict[tuple[t.Function, CallSite], Frame] = {}
        self.sympy_uses: dict[ast.expr, ast.expr | None] = {}
        self.version_names: dict[tuple[str, int], bool] = {}
        self.readers: dict[tuple[Scope, str], dict[ast.AST | None, list[ast.expr]]] = {}
        self._frames: dict[tuple[Scope, bool, bool], Frame] = {}
        self._applications: dict[ast.expr, ast.Call] = {}

    def locator_of(self, root: Scope) -> Locator:
        """For the nodes of one function or module, which need not be in the checked file."""
        if root not in self._locators:
            self._locators[root] = Locator(root, self.inline)
        return self._locators[root]

    def frame(self, scope: Scope, *, hinted: bool = False, running: bool = False) -> Frame:
        """The frame of a scope whose caller is unknown. `running`: from inside its own body."""
        flat = not (scope.is_function or scope.is_local or running)
        hinted = hinted and not flat
        key = scope, hinted, flat
        if key not in self._frames:
            parent = self.frame(scope.parent, hinted=hinted) if scope.parent else None
            self._frames[key] = Frame(scope, parent, hinted, flat)
        return self._frames[key]

    def call_frame(self, function: t.Function, site: CallSite | None) -> Frame:
        """The frame of one call, so that one caller's arguments never reach another's result."""
        plain = self.frame(function.scope)
        if site is None or site.env.frame.depth >= _DEEPEST_CALL:
            return plain
        key = function, site
        if key not in self._call_frames:
            if self._solver.is_costly:
                return plain
            parent, depth = function.closure or plain.parent, site.env.frame.depth + 1
            self._call_frames[key] = Frame(function.scope, parent, call=site, depth=depth)
        return self._call_frames[key]

    def variable(self, name: str, env: Env) -> Type:
        return variables.type_of_place(self, env, Place(name), t.NEVER)

    def env_at(self, node: ast.AST, *, hinted: bool = True) -> Env:
        """Where a node of the checked file is evaluated."""
        scope, flow = self.locator.place(node)
        return Env(self.frame(scope, hinted=hinted, running=True), flow)

    def type_of(self, node: ast.expr, *, hinted: bool = True) -> Type:
        """The type of a node of the checked file."""
        return self.infer(node, self.env_at(node, hinted=hinted))

    def callee(self, node: ast.expr, env: Env) -> Callee:
        return Callee(self.infer(node, env), self.resolver.canonical)

    def is_builtin(self, name: str, env: Env) -> bool:
        return self.resolver.lookup(env.frame.scope, name) == t.Named(f"builtins.{name}")

    def callee_at(self, node: ast.expr) -> Callee:
        return self.callee(node, self.env_at(node, hinted=False))

    def infer(self, node: ast.expr, env: Env) -> Type:
        if type(node) is ast.Constant:
            return constant_type(node.value)
        return self.solve((node, env), lambda: self._infer(node, env))

    def _infer(self, node: ast.expr, env: Env) -> Type:
        if not isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.Call)):
            return self._compound(node, env)
        frame, place = env.frame, Place.of(node)
        base = t.NEVER if isinstance(node, ast.Name) else self._accessed(node, env)
        found = variables.type_of_place(self, env, place, base)
        is_open = frame.hinted and any(map(variables.is_undecided, found))
        if is_open and not t.holds_symbolic(found):
            hint = usage_hints.hint_for(self, node, place)
            if hint:
                found = variables.type_of_place(self, env, place, t.either(base, hint))
        if t.WITHOUT_EVIDENCE.issuperset(map(type, found)):
            return found
        return t.stamped(found, t.Origin(t.Basis.VALUE, node, frame.scope.owner))

    def _accessed(self, node: ast.Attribute | ast.Subscript | ast.Call, env: Env) -> Type:
        if isinstance(node, ast.Call):
            return calls.result_of(self, node, env)
        if isinstance(node, ast.Subscript):
            container = self.infer(node.value, env)
            if container and all(isinstance(atom, t.Class) for atom in container):
                return container  # a generic class
            return containers.subscripted(self.as_container(container), node.slice)
        scope, facts = env.frame.scope, self.profile.attributes
        if facts.names_exactly(node.attr):
            name = self.resolver.qualified_name(scope, node)
            if name and (fact := facts.named(name, self.resolver.canonical)):
                return self.annotations.from_profile(fact)
        match node.value:
            case ast.Call(ast.Name("super"), []) if scope.is_method and scope.parent:
                ancestors = self.hierarchy.ancestry(scope.parent).classes[1:]
                return members.member_of(self, t.Instance(scope.parent), ancestors, node.attr)
        return members.attribute_of(self, self.infer(node.value, env), node.attr)

    def _compound(self, node: ast.expr, env: Env) -> Type:
        def part(child: ast.expr) -> Type:
            flows = self.inline.within(env.frame.scope, node, env.flow)
            return self.infer(child, Env(env.frame, flows[child]))

        match node:
            case ast.BinOp(left, operator, right):
                return arithmetic.binary(operator, self.infer(left, env), self.infer(right, env))
            case ast.UnaryOp(operator, operand):
                return arithmetic.unary(operator, self.infer(operand, env))
            case ast.IfExp():
                return t.either(part(node.body), part(node.orelse))
            case ast.BoolOp(ast.Or(), [*firsts, last]):
                return t.union([*(t.without_none(part(value)) for value in firsts), part(last)])
            case ast.BoolOp(_, values):
                return t.union([part(value) for value in values])
            case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
                sides = self.infer(left, env) + self.infer(right, env)
                return t.RELATION if any(map(t.is_symbolic, sides)) else t.BOOL
            case ast.Compare():
                return t.BOOL
            case ast.JoinedStr():
                return t.STR
            case ast.NamedExpr(value=value) | ast.Starred(value):
                return self.infer(value, env)
            case ast.Tuple(items) if len(items) <= t.LONGEST_TUPLE and not any(
                isinstance(item, ast.Starred) for item in items
            ):
                return t.tuple_of([self.infer(item, env) for item in items])
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return t.collection_of(self._any_of(items, env))
            case ast.Dict(keys, values):
                return self._dictionary(keys, values, env)
            case ast.DictComp():
                return t.mapping_of(part(node.key), part(node.value))
            case ast.ListComp(element) | ast.SetComp(element) | ast.GeneratorExp(element):
                return t.collection_of(part(element))
        return t.UNKNOWN

    def _any_of(self, items: list[ast.expr], env: Env) -> Type:
        types = [
            containers.element_of(self.infer(item, env))
            if isinstance(item, ast.Starred)
            else self.infer(item, env)
            for item in items[:_LONGEST_DISPLAY]
        ]
        return t.union([*types, t.UNKNOWN if len(items) > _LONGEST_DISPLAY else t.NEVER])

    def _dictionary(self, keys: list[ast.expr | None], values: list[ast.expr], env: Env) -> Type:
        if any(key is None for key in keys):
            return t.mapping_of(t.UNKNOWN, t.UNKNOWN)
        value = self._any_of(values, env)
        is_record = any(
            isinstance(key, ast.Constant) and isinstance(key.value, str) for key in keys
        )
        # In a record each key has a type of its own, which their union would misstate.
        if is_record and len(value) > 1:
            value = t.UNKNOWN
        return t.mapping_of(self._any_of([key for key in keys if key], env), value)

    def as_container(self, type_: Type) -> Type:
        return members.as_container(self, type_)

    def described(self, name: t.Named) -> Type:
        """Something outside the tree, with the type that the profile gives it, if any."""
        fact = Callee((name,), self.resolver.canonical).fact(self.profile.attributes)
        return self.annotations.from_profile(fact) if fact else (name,)

    @staticmethod
    def refined(own: Type, fact: Type) -> Type:
        """A fact about every `*.member`, unless the source shows this one to be something else."""
        fits = any(t.is_unknown(atom) or t.is_symbolic(atom) for atom in t.leaves(own))
        return fact if fits else own

    def applied_to_element(self, function: ast.expr, iterable: ast.expr) -> ast.Call:
        """`function(next(iterable))`, which is what `map` computes."""
        if function not in self._applications:
            take = ast.copy_location(ast.Name("next"), iterable)
            element = ast.copy_location(ast.Call(take, [iterable], []), iterable)
            self._applications[function] = ast.copy_location(
                ast.Call(function, [element], []), function
            )
        return self._applications[function]
