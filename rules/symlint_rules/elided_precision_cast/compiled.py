"""What a compiler such as `torch.compile` traces: the functions it is given, and their callees."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from symlint.analysis.known_conditions import known_at
from symlint.analysis.profile_lookup import fact_about, uncalled
from symlint.inference import members
from symlint.inference import types as t
from symlint.inference.context import Context
from symlint.inference.parameters import arguments_in_file
from symlint.inference.types import Env
from symlint.syntax.flow import How
from symlint.syntax.locator import Locator
from symlint.syntax.nodes import Definition, FunctionNode, last_name
from symlint.syntax.reaching import reaching
from symlint.syntax.scopes import Module, Scope
from symlint.workspace.files import is_environment
from symlint_rules.elided_precision_cast.searches import files_that_call, files_that_import

_MOST_FILES = 40  # that compile something; beyond this, only those that name the checked module
_ENTRY_METHODS = ("__call__", "forward")
_RETURN_THE_MODULE = frozenset({"to", "cuda", "cpu", "eval", "train", "float"})


class Compilation(NamedTuple):
    """Where the compiler is called."""

    module: str
    line: int


class CompiledCode:
    def __init__(self, cx: Context) -> None:
        self._cx = cx
        self._traced: dict[ast.AST, Compilation] = {}
        self._pending: list[tuple[Module, FunctionNode | ast.Lambda]] = []
        self._unsearched = self._compiling_modules()

    def compilation_of(self, node: ast.AST) -> Compilation | None:
        cx = self._cx
        for test, holds in known_at(cx, node):
            if not holds and cx.profile.compilation_tests.member(last_name(uncalled(test))):
                return None
        around = [a for a in cx.outline.ancestors(node) if isinstance(a, (Definition, ast.Lambda))]
        # A lambda inside a compiled function is traced with it.
        last = next((i for i, a in enumerate(around) if isinstance(a, Definition)), len(around))
        while not (found := [self._traced[a] for a in around[: last + 1] if a in self._traced]):
            if self._pending:
                self._trace(*self._pending.pop(0))
            elif module := next(self._unsearched, None):
                self._find_entries(module)
            else:
                return None
        return found[0]

    def _compiling_modules(self) -> Iterator[Module]:
        cx, ask = self._cx, self._cx.dependencies.ask
        yield cx.module
        root, tree = cx.module.location.root, cx.module.location.tree
        # The script that compiles a model often lies beside the model's package.
        folders = [tree] if tree and is_environment(root) else filter(None, [tree, root])
        names = sorted(cx.profile.compilers.last_names)
        for folder in folders:
            paths = ask(files_that_call, folder, *names)
            if len(paths) > _MOST_FILES:
                word = cx.module.name.rpartition(".")[2]
                importers = ask(files_that_import, folder, word)
                paths = sorted(set(paths) & set(importers))[:_MOST_FILES]
            for path in paths:
                if path != cx.module.path and (module := cx.dependencies.module(path)):
                    yield module

    def _locator(self, module: Module) -> Locator:
        return self._cx.locator_of(module.scope)

    def _type_of(self, module: Module, node: ast.expr) -> t.Type:
        scope, flow = self._locator(module).place(node)
        return self._cx.infer(node, Env(self._cx.frame(scope, from_inside=True), flow))

    def _find_entries(self, module: Module) -> None:
        """`@torch.compile`, `torch.compile(f)` and `model.compile()`."""
        locator = self._locator(module)
        for function in locator.outline.all(ast.FunctionDef):
            for decorator in function.decorator_list:
                if self._compiles(module, decorator):
                    self._add(module, function, Compilation(module.name, decorator.lineno))
        for cls in locator.outline.all(ast.ClassDef):
            for decorator in cls.decorator_list:
                if self._compiles(module, decorator):
                    instance = t.Instance(locator.scope_of(cls))
                    self._enter((instance,), Compilation(module.name, decorator.lineno))
        for call in locator.outline.all(ast.Call):
            targets = [*call.args, *(k.value for k in call.keywords if k.arg == "model")][:1]
            origin = Compilation(module.name, call.lineno)
            if not self._is_enabled(call):
                continue
            if targets and self._compiles(module, call.func):
                self._enter_value(module, targets[0], origin)
            elif not targets and last_name(call.func) in self._cx.profile.compilers.last_names:
                receiver = getattr(call.func, "value", None)  # `model.compile()`
                if receiver and not any(
                    map(self._has_own_compile, self._type_of(module, receiver))
                ):
                    self._enter_value(module, receiver, origin)

    def _has_own_compile(self, atom: t.Atom) -> bool:
        """Whether `compile` is something else than the method that a module inherits."""
        if not isinstance(atom, t.Instance):
            return not t.is_unknown(atom)
        return self._cx.hierarchy.is_plain(atom.cls) or any(
            atom.cls.bindings(name) for name in self._cx.profile.compilers.last_names
        )

    def _compiles(self, module: Module, node: ast.expr, depth: int = 0) -> bool:
        """`torch.compile`, `torch.compile(mode=...)` or `partial(torch.compile, ...)`."""
        cx, locator = self._cx, self._locator(module)
        match node:
            case ast.Call(callee, [first, *_]):
                is_partial = last_name(callee) == "partial"
                return (
                    is_partial and self._is_enabled(node) and self._compiles(module, first, depth)
                )
            case ast.Call(callee):
                return self._is_enabled(node) and self._compiles(module, callee, depth)
            case ast.Name(name) if not depth and (value := module.scope.sole_value(name)):
                return self._compiles(module, value, depth + 1)
        table = cx.profile.compilers
        if locator.outline.original_names(last_name(node)).isdisjoint(table.last_names):
            return False
        return bool(fact_about(cx, locator.scope_around(node), node, table))

    def _is_enabled(self, call: ast.Call) -> bool:
        """False for a call with `disable=True` or `backend="eager"`."""
        options = {k.arg: k.value.value for k in call.keywords if isinstance(k.value, ast.Constant)}
        is_eager = options.get("backend") in self._cx.profile.eager_backends
        return not is_eager and not options.get("disable")

    def _enter_value(self, module: Module, node: ast.expr, origin: Compilation) -> None:
        """Mark as compiled what `f`, `partial(f, 1)`, `net.cuda()` or `Sequential(a, b)` runs."""
        locator, containers = self._locator(module), self._cx.profile.module_containers
        values, seen = [node], {node}
        for value in values:
            inner: list[ast.AST | None] = []
            match value:
                case ast.Lambda():
                    self._add(module, value, origin)
                case ast.Call(callee, [first, *_]) if last_name(callee) == "partial":
                    inner = [first]
                case ast.Call(ast.Attribute(receiver, method)) if method in _RETURN_THE_MODULE:
                    inner = [receiver]
                case ast.Call(callee, parts) if containers.member(last_name(callee)):
                    inner = list(parts)
                case ast.List(parts) | ast.Tuple(parts):
                    inner = list(parts)
                case ast.Starred(element) | ast.ListComp(element) | ast.GeneratorExp(element):
                    inner = [element]
                case ast.Name(name):
                    bindings = sorted(reaching(*locator.place(value), name), key=lambda b: b.serial)
                    inner = [b.value for b in bindings if b.how is How.VALUE and not b.steps]
                    if module is self._cx.module and any(b.how is How.PARAMETER for b in bindings):
                        inner += self._passed_to(locator.scope_around(value), name, origin)
            self._enter(self._type_of(module, value), origin)
            for part in inner:
                if isinstance(part, ast.expr) and part in locator.outline.parents:
                    values += {part} - seen
                    seen.add(part)

    def _passed_to(self, wrapper: Scope, name: str, origin: Compilation) -> list[ast.expr]:
        """`f` in `fast(f)` and under `@fast`, given `def fast(fn): return torch.compile(fn)`."""
        cx = self._cx
        if not wrapper.is_function:
            return []
        for mention in cx.outline.mentions(wrapper.name):
            decorated = cx.outline.parents[mention]
            if isinstance(decorated, ast.FunctionDef) and mention in decorated.decorator_list:
                self._add(cx.module, decorated, origin)
        return list(arguments_in_file(cx, wrapper, name))

    def _enter(self, callee: t.Type, origin: Compilation) -> None:
        for atom in callee:
            if isinstance(atom, t.Instance):
                # Calling a module runs its `forward`, by way of `__call__`.
                for name in _ENTRY_METHODS:
                    method = members.attribute_of(self._cx, (atom,), name)
                    self._enter(tuple(a for a in method if isinstance(a, t.Function)), origin)
            elif isinstance(atom, t.Function):
                self._add(atom.scope.module, atom.scope.function, origin)

    def _add(self, module: Module, node: FunctionNode | ast.Lambda, origin: Compilation) -> None:
        cx = self._cx
        if node in self._traced or module.location.root != cx.module.location.root:
            return
        scope = self._locator(module).scope_around(node)
        rebound = (b.value for b in scope.bindings(getattr(node, "name", "")))
        wrappers = [call for call in rebound if isinstance(call, ast.Call)]  # `f = disable(f)`
        decorators = map(uncalled, [*getattr(node, "decorator_list", ()), *wrappers])
        if not any(fact_about(cx, scope, name, cx.profile.uncompiled) for name in decorators):
            self._traced[node] = origin
            self._pending.append((module, node))

    def _trace(self, module: Module, function: FunctionNode | ast.Lambda) -> None:
        """Mark as compiled what a function calls: `g(x)`, `run(g, x)`, `Op.apply(x)`."""
        origin, locator = self._traced[function], self._locator(module)
        body = [function.body] if isinstance(function, ast.Lambda) else function.body
        stack = list[ast.AST](body)
        while stack:
            node = stack.pop()
            if not isinstance(node, Definition):
                stack += ast.iter_child_nodes(node)
            match node:
                case ast.Call(callee, arguments):
                    self._enter(self._type_of(module, callee), origin)
                    passed = [self._type_of(module, a) for a in arguments[:1] if last_name(a)]
                    self._enter(
                        tuple(a for p in passed for a in p if isinstance(a, t.Function)), origin
                    )
                    if isinstance(callee, ast.Attribute) and callee.attr == "apply":
                        classes = self._type_of(module, callee.value)
                        self._enter(_instances(classes), origin)
                case ast.Attribute(ast.Name(receiver), name):
                    scope = locator.scope_around(node)
                    if scope.parent and receiver == scope.receiver_name:
                        self._enter(self._submodules(scope.parent, name), origin)

    def _submodules(self, cls: Scope, name: str) -> t.Type:
        """`Block` in `self.name = Sequential(Block())` or `self.name.append(Block())`."""
        cx, found = self._cx, list[t.Atom]()
        for method, store in cls.attribute_stores(name):
            calls = [n for n in ast.walk(store.statement) if isinstance(n, ast.Call)]
            names = [last_name(call.func) for call in calls]
            is_wrapped = any(map(cx.profile.module_containers.member, names))
            if store.how is How.MUTATED or is_wrapped or _RETURN_THE_MODULE.intersection(names):
                for call in calls:
                    found += _instances(self._type_of(method.module, call.func))
        return tuple(found)


def _instances(classes: t.Type) -> t.Type:
    return tuple(t.Instance(atom.scope) for atom in classes if isinstance(atom, t.Class))
