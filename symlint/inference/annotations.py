"""Types from annotations, from classes, and from the notation of profiles."""

import ast
from dataclasses import replace

from symlint.inference import types as t
from symlint.inference.arithmetic import derived_from
from symlint.inference.hierarchy import Hierarchy
from symlint.inference.names import Resolver, Symbol, Variable
from symlint.inference.types import Type
from symlint.profiles import Profile
from symlint.syntax.flow import Binding, How
from symlint.syntax.nodes import parse_quoted
from symlint.syntax.scopes import Scope

_MOST_EXPANSIONS = 200  # within one alias; aliases of aliases multiply
_SEQUENCES = frozenset(
    {f"builtins.{name}" for name in ("list", "set", "frozenset", "tuple")}
    | {f"typing.{name}" for name in ("List", "Set", "FrozenSet", "Tuple", "Sequence", "Iterable")}
    | {f"typing.{name}" for name in ("Iterator", "Generator", "Collection", "MutableSequence")}
    | {f"typing.{name}" for name in ("AbstractSet", "MutableSet", "Deque", "KeysView")}
    | {"typing.ValuesView", "typing.Reversible", "collections.deque"}
)
_MAPPINGS = frozenset(
    {"builtins.dict", "collections.defaultdict", "collections.OrderedDict"}
    | {f"typing.{name}" for name in ("Dict", "Mapping", "MutableMapping", "DefaultDict")}
)
_WRAPPERS = frozenset(
    {f"typing.{name}" for name in ("ClassVar", "Final", "Annotated", "Required", "NotRequired")}
    | {"dataclasses.InitVar"}
)
_SIMPLE: dict[str, Type] = {
    "builtins.int": t.INT,
    "builtins.float": t.FLOAT,
    "builtins.object": t.UNKNOWN,
    "builtins.type": t.UNKNOWN,
    "typing.NoReturn": t.NEVER,
    "typing.Never": t.NEVER,
}
_WORDS: dict[str, Type] = {
    "size": t.SIZE,
    "expr": t.EXPR,
    "fraction": (t.Number(t.Kind.SYMBOLIC, fractional=True),),
    "numeral": t.NUMERAL,
    "negative": (t.Number(t.Kind.NUMERAL, t.Sign.NEGATED),),
    "relation": t.RELATION,
    "int": t.INT,
    "count": t.COUNT,
    "float": t.FLOAT,
    "str": t.STR,
    "unknown": t.UNKNOWN,
}


class Annotations:
    def __init__(self, resolver: Resolver, hierarchy: Hierarchy, profile: Profile) -> None:
        self._resolver = resolver
        self._hierarchy = hierarchy
        self._profile = profile
        self._known: dict[ast.expr, Type] = {}
        self._expanding: set[Variable] = set()
        self._expansions = 0

    def declared(self, scope: Scope, node: ast.expr | None) -> Type:
        """The type of an annotation in `scope`. Unlike `as_written`, it distrusts integers."""
        if node is None:
            return t.UNKNOWN
        if node not in self._known:
            self._known[node] = t.map_leaves(self.as_written(scope, node), _distrusted)
        return self._known[node]

    def is_collection(self, name: str) -> bool:
        return name in _SEQUENCES or bool(self._profile.collections.named(name))

    def instance_of(self, cls: Scope | str) -> Type:
        """The instances of a class in the tree, or of one known by name."""
        if isinstance(cls, Scope):
            if "typing.TypedDict" in self._hierarchy.ancestry(cls).foreign:
                return t.UNKNOWN
            base = self._hierarchy.sympy_base(cls)
            return self.instance_of(base) if base else (t.Instance(cls),)
        if fact := self._profile.sympy_classes.named(cls):
            return self.from_profile(fact)
        if self.is_collection(cls):
            return t.collection_of(t.UNKNOWN)
        if cls in _MAPPINGS:
            return t.mapping_of(t.UNKNOWN, t.UNKNOWN)
        if cls in _SIMPLE:
            return _SIMPLE[cls]
        is_vague = cls.startswith(("typing.", "numbers.", "sympy.", "?.", "*."))
        return t.UNKNOWN if is_vague else (t.Foreign(cls),)

    def from_profile(self, node: ast.expr, arguments: Type = t.UNKNOWN) -> Type:
        """The type that a profile writes as `size` or `list[expr]`. See docs/profiles.md."""
        match node:
            case ast.Name("derived"):
                return derived_from(arguments)
            case ast.Name("derived_size"):
                return derived_from(arguments, t.Sign.NONNEGATIVE)
            case ast.Name("derived_fraction"):
                is_symbolic = t.holds_symbolic(arguments)
                return (
                    t.Number(t.Kind.SYMBOLIC if is_symbolic else t.Kind.NUMERAL, fractional=True),
                )
            case ast.Name(word):
                return _WORDS[word]
            case ast.BinOp(left, _, right):
                return t.union(self.from_profile(side, arguments) for side in (left, right))
            case ast.Subscript(ast.Name(container), inner):
                items = [self.from_profile(item, arguments) for item in _items(inner)]
                if container == "callable":
                    return (t.Signature((), *items),)
                if container == "tuple":
                    return t.tuple_of(items)
                return t.mapping_of(*items) if container == "dict" else t.collection_of(*items)
        name = ast.unparse(node)
        return self.instance_of(self._hierarchy.class_of(self._resolver.dotted(name)) or name)

    def as_written(self, scope: Scope, node: ast.AST | None) -> Type:
        match node:
            case ast.Constant(None):
                return t.NONE
            case ast.Constant(str()):
                return self.as_written(scope, parse_quoted(node))
            case ast.BinOp(left, ast.BitOr(), right):
                return t.either(self.as_written(scope, left), self.as_written(scope, right))
            case ast.Name() | ast.Attribute():
                return self._symbol(scope, self._resolver.symbol(scope, node))
            case ast.Subscript(generic, inner):
                return self._generic(scope, self._resolver.symbol(scope, generic), _items(inner))
            case ast.Call(callee, [_, *constraints], keywords):
                maker = self._resolver.qualified_name(scope, callee)
                bounds = [keyword.value for keyword in keywords if keyword.arg == "bound"]
                if maker in ("typing.TypeVar", "typing.NewType") and (constraints or bounds):
                    return t.union(self.as_written(scope, item) for item in (*constraints, *bounds))
        return t.UNKNOWN

    def _symbol(self, scope: Scope, symbol: Symbol | None) -> Type:
        if isinstance(symbol, t.Named):
            if symbol.name == "typing.Self" and scope.is_class:
                return self.instance_of(scope)
            return self.instance_of(symbol.name)
        if not isinstance(symbol, Variable) or symbol in self._expanding:
            return t.UNKNOWN
        self._expansions = self._expansions + 1 if self._expanding else 0
        if self._expansions > _MOST_EXPANSIONS:
            return t.UNKNOWN
        self._expanding.add(symbol)
        try:
            bindings = symbol.bindings
            return t.union([self._alias(symbol.scope, binding) for binding in bindings])
        finally:
            self._expanding.discard(symbol)

    def _alias(self, scope: Scope, binding: Binding) -> Type:
        if binding.how is How.DEFINITION and isinstance(binding.statement, ast.ClassDef):
            return self.instance_of(scope.child(binding.statement))
        if binding.how is How.IMPORT:
            return self._symbol(scope, self._resolver.imported(scope.module, binding))
        is_plain = binding.how in (How.VALUE, How.DECLARED) and not binding.steps
        return self.as_written(scope, binding.value) if is_plain else t.UNKNOWN

    def _generic(self, scope: Scope, symbol: Symbol | None, items: list[ast.expr]) -> Type:
        if not isinstance(symbol, t.Named):
            return self._symbol(scope, symbol)
        name = symbol.name
        if name == "typing.Literal":
            return t.union(_literal(item) for item in items)
        if name == "typing.Callable" and len(items) == 2:
            listed = items[0].elts if isinstance(items[0], ast.List) else []
            parameters = tuple(self.declared(scope, item) for item in listed)
            return (t.Signature(parameters, self.declared(scope, items[1])),)
        types = [self.as_written(scope, item) for item in items]
        if name in ("builtins.tuple", "typing.Tuple"):
            is_variadic = any(_is_ellipsis(item) or isinstance(item, ast.Starred) for item in items)
            if not is_variadic:
                return t.tuple_of(types)
        if not types:
            return t.UNKNOWN
        if name in ("typing.Union", "typing.Optional"):
            return t.union([*types, t.NONE if name == "typing.Optional" else t.NEVER])
        if name in _WRAPPERS:
            return types[0]
        if self.is_collection(name):
            return t.collection_of(types[0])
        if name in _MAPPINGS and len(types) == 2:
            return t.mapping_of(*types)
        return self.instance_of(name)


def _distrusted(atom: t.Atom) -> t.Atom:
    """Compilers pass symbols for `n: sympy.Integer`, and sometimes for `n: int` too."""
    if isinstance(atom, t.Number) and atom.kind is t.Kind.NUMERAL:
        return replace(atom, kind=t.Kind.SYMBOLIC)
    if isinstance(atom, t.Number) and atom.kind is t.Kind.INT:
        return replace(atom, declared=True)
    return atom


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]


def _is_ellipsis(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...


def _literal(node: ast.expr) -> Type:
    return constant_type(node.value) if isinstance(node, ast.Constant) else t.UNKNOWN


def constant_type(value: object) -> Type:
    if value is None:
        return t.NONE
    if type(value) is int:
        return t.COUNT
    return t.FLOAT if type(value) is float else (t.Foreign(f"builtins.{type(value).__name__}"),)
