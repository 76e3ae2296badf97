"""What all the parts of inference share while one file is checked.

Each checked file gets a context of its own, and nothing inferred is shared between files. So a
file's findings cannot depend on which files were checked before it.
"""

import ast
import copy
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, TypeVarTuple

from symlint.inference import types as t
from symlint.inference.annotations import Annotations
from symlint.inference.callees import Callee
from symlint.inference.hierarchy import Hierarchy
from symlint.inference.names import Resolver
from symlint.inference.solver import Solver
from symlint.inference.types import CallSite, Env, Frame, Type
from symlint.profiles import Profile
from symlint.syntax.locator import InlineFlow, Locator
from symlint.syntax.outline import Outline
from symlint.syntax.scopes import Module, Scope

T = TypeVar("T")
C = TypeVar("C", bound="Context")
Arguments = TypeVarTuple("Arguments")

_DEEPEST_CALL = 3  # beyond this, a helper is inferred without its arguments


class Context(ABC):
    """The `cx` that all analysis takes. `expressions.Inference` implements it.

    It is abstract so that the modules which `Inference` calls can call back without importing it.
    """

    symbols_pass_for_int = False
    """Whether `int` in a signature gives way to the symbols that are passed and returned."""

    def __init__(
        self, module: Module, outline: Outline, resolver: Resolver, profile: Profile
    ) -> None:
        self.module = module
        self.outline = outline
        self.resolver = resolver
        self.dependencies = resolver.dependencies
        self.profile = profile
        self.hierarchy = Hierarchy(resolver, profile)
        self.annotations = Annotations(resolver, self.hierarchy, profile)
        self.inline = InlineFlow()
        self.locator = Locator(module.scope, self.inline, outline)
        self._locators = {module.scope: self.locator}
        self._solver = Solver()
        self.solve = self._solver.solve
        self._call_frames: dict[tuple[t.Function, CallSite], Frame] = {}
        self._frames: dict[tuple[Scope, bool, bool], Frame] = {}
        self._profile_types: dict[t.Named, Type] = {}
        self.remembered: dict[Hashable, Any] = {}
        """The results of functions under `once_per_file`."""
        self._neighbours: dict[Module, Context] = {module: self}
        self._variants: dict[type, Any] = {}
        self.root = self
        """That of the whole file, also in a context made by `inside` or `around`."""
        self.call: Frame | None = None
        """The one frame that this context sees, if it was made by `inside`."""
        self.modules_entered: list[Module] = []
        """Those of the functions whose results are being inferred right now."""
        self.is_confined = False
        """Values are no longer followed out of their functions."""

    def of_module(self, module: Module) -> "Context":
        """The context in which another file's nodes are located and typed as this one's are.

        The check then rests on all of that file.
        """
        if module not in self._neighbours:
            other = type(self)(module, Outline(module.source.tree), self.resolver, self.profile)
            self._neighbours[module], other._neighbours = other, self._neighbours
        return self._neighbours[module]

    def variant(self, kind: type[C]) -> C:
        """A second inference of the same file, which has types of its own."""
        if kind not in self._variants:
            self._variants[kind] = kind(self.module, self.outline, self.resolver, self.profile)
        found: C = self._variants[kind]
        return found

    def around(self, module: Module, word: str) -> "Context":
        """A cheaper `of_module`, which sees only those of its functions that hold a word."""
        if module in self._neighbours:
            return self._neighbours[module]
        if (key := (module, word)) not in self.remembered:
            self.remembered[key] = self._around(module, word)
        view: Context = self.remembered[key]
        return view

    def _around(self, module: Module, word: str) -> "Context":
        outline = Outline(module.source.tree, module.source.lines_with(word) or [0])
        return self._view(module, Locator(module.scope, self.inline, outline), None)

    def inside(self, frame: Frame) -> "Context":
        """The context in which the nodes of one function, of any file, are typed as in this frame.

        With it, a rule's condition can be asked of a helper for the arguments of one call.
        """
        return self._view(frame.scope.module, self.locator_of(frame.scope.owner), frame)

    def _view(self, module: Module, locator: Locator, call: Frame | None) -> "Context":
        view = copy.copy(self)
        view.module, view.locator, view.outline = module, locator, locator.outline
        view.remembered, view.call = {}, call
        # Types are still inferred, and weak evidence still sought, from the checked file.
        vars(view).update(infer=self.root.infer, variable=self.root.variable)
        return view

    def dismantle(self) -> None:
        """Break the reference cycles, so that all is freed while the collector is off."""
        for each in list(self._neighbours.values()):
            for variant in each._variants.values():
                variant.dismantle()
            vars(each).clear()

    def confine(self) -> None:
        """Start afresh after inference was cut off halfway, by a file too deep to follow."""
        self._solver = Solver()
        self.solve = self._solver.solve
        self.modules_entered.clear()
        self.is_confined = True
        for variant in self._variants.values():
            variant.confine()

    def locator_of(self, root: Scope) -> Locator:
        """For the nodes of one function or module, which need not be in the checked file."""
        if root not in self._locators:
            self._locators[root] = Locator(root, self.inline)
        return self._locators[root]

    def frame(
        self, scope: Scope, *, weak_evidence: bool = False, from_inside: bool = False
    ) -> Frame:
        """The frame of a scope whose caller is unknown.

        Pass `from_inside` for code in the body of a module or class, where order matters.
        """
        ignores_flow = not (scope.is_function or scope.is_local or from_inside)
        weak_evidence = weak_evidence and not ignores_flow
        key = scope, weak_evidence, ignores_flow
        if key not in self._frames:
            parent = self.frame(scope.parent, weak_evidence=weak_evidence) if scope.parent else None
            self._frames[key] = Frame(scope, parent, weak_evidence, ignores_flow)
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

    def env_at(self, node: ast.AST, *, weak_evidence: bool = True) -> Env:
        """Where a node of the checked file is evaluated."""
        scope, flow = self.locator.place(node)
        if self.call:
            return Env(self._nested_frame(self.call, scope), flow)
        return Env(self.frame(scope, weak_evidence=weak_evidence, from_inside=True), flow)

    def _nested_frame(self, outer: Frame, scope: Scope) -> Frame:
        if scope is outer.scope or scope.parent is None:
            return outer if scope is outer.scope else self.frame(scope)
        parent = self._nested_frame(outer, scope.parent)
        frame: Frame = self.remembered.setdefault(scope, Frame(scope, parent, depth=outer.depth))
        return frame

    def type_of(self, node: ast.expr, *, weak_evidence: bool = True) -> Type:
        """The type of a node of the checked file."""
        return self.infer(node, self.env_at(node, weak_evidence=weak_evidence))

    def callee(self, node: ast.expr, env: Env) -> Callee:
        return Callee(self.infer(node, env), self.resolver.canonical)

    def is_builtin(self, name: str, env: Env) -> bool:
        return self.resolver.lookup(env.frame.scope, name) == t.Named(f"builtins.{name}")

    def callee_at(self, node: ast.expr) -> Callee:
        return self.callee(node, self.env_at(node, weak_evidence=False))

    def profile_type(self, name: t.Named) -> Type:
        """Something outside the tree, with the type that the profile gives it, if any."""
        if name not in self._profile_types:
            fact = Callee((name,), self.resolver.canonical).fact(self.profile.attributes)
            self._profile_types[name] = self.annotations.from_profile(fact) if fact else (name,)
        return self._profile_types[name]

    @staticmethod
    def own_or_fact(own: Type, fact: Type) -> Type:
        """The profile's fact about every `*.member`, unless the source shows another type.

        `*.get_size` gives sizes, but not in a class with `def get_size(self) -> str`.
        """
        fits = any(t.is_unknown(atom) or t.is_symbolic(atom) for atom in t.leaves(own))
        return fact if fits else own

    @abstractmethod
    def infer(self, node: ast.expr, env: Env) -> Type:
        """The type of an expression of any file."""

    @abstractmethod
    def variable(self, name: str, env: Env) -> Type:
        """The type that a variable has at one point."""

    @abstractmethod
    def covers_all_symbols(self, cls: Scope | str) -> bool:
        """Whether every symbolic number passes a test for this class."""

    @abstractmethod
    def as_container(self, type_: Type) -> Type:
        """The type, with named tuples as the tuples that they are."""


def once_per_file(
    function: Callable[[Context, *Arguments], T],
) -> Callable[[Context, *Arguments], T]:
    """Like `functools.cache`, but the results go when the file's check ends."""

    @functools.wraps(function)
    def remembered(cx: Context, /, *arguments: *Arguments) -> T:
        key = function, arguments
        if key not in cx.remembered:
            cx.remembered[key] = function(cx, *arguments)
        result: T = cx.remembered[key]
        return result

    return remembered
