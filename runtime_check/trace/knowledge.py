"""What the compiler knows about sizes, asked in a way that changes none of it."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import sympy

from runtime_check.trace import internals
from runtime_check.trace.patching import resolve

_CONTAINERS = (dict, list, set)
_GIVING_UP = (ArithmeticError, AssertionError, NotImplementedError, RecursionError, ValueError)
"""How sympy and the prover decline a question. Other errors mean that something has moved."""


class Knowledge:
    def __init__(self, shape_env: Any, aliases: dict[Any, Any] | None = None) -> None:
        """`aliases` has the expressions for which Inductor has put a symbol of its own."""
        self.shape_env = shape_env
        self._aliases = aliases or {}

    @classmethod
    def of_allocator(cls, allocator: Any) -> "Knowledge":
        return cls(allocator.shape_env, allocator.inv_precomputed_replacements)

    @classmethod
    def current(cls) -> "Knowledge | None":
        """That of the compile that this thread is in."""
        if internals.SIZES in sys.modules:
            graph = resolve(internals.VIRTUALIZED).graph
            if allocator := getattr(graph, "sizevars", None):
                return cls.of_allocator(allocator)
        context = resolve(internals.TRACING_CONTEXT).try_get()
        shape_env = context and context.fake_mode and context.fake_mode.shape_env
        return cls(shape_env) if shape_env else None

    @property
    def revision(self) -> tuple[int, ...]:
        """It changes when a fact is added."""
        env = self.shape_env
        return len(env.guards), len(env.replacements), env.num_deferred_runtime_asserts

    def plain(self, expression: Any) -> Any:
        return sympy.sympify(expression).xreplace(self._aliases)

    def value(self, expression: Any) -> Any:
        """With this run's sizes. Loop variables and data-dependent sizes stay as they are."""
        sizes = self.shape_env.backed_var_to_val
        try:
            return self.plain(expression).xreplace(sizes)
        except (*_GIVING_UP, TypeError):
            return sympy.nan  # Such as a division by zero, on a branch that these sizes never take.

    def holds(self, claim: Any) -> bool:
        return self.value(claim) is sympy.true

    def may_be_equal(self, left: Any, right: Any) -> bool:
        """A cheap test, which spares the prover nearly all comparisons."""
        values = self.value(left), self.value(right)
        if values[0] == values[1]:
            return values[0] is not sympy.nan
        unknown = values[0].free_symbols | values[1].free_symbols
        return bool(unknown) and unknown <= self.shape_env.var_to_range.keys()

    def proves_equal(self, left: Any, right: Any) -> bool:
        """Most pairs differ only in their brackets, and the prover is slow on long polynomials."""
        return sympy.expand(left - right) == 0 or self.proves(sympy.Eq(left, right))

    def proves(self, claim: Any) -> bool:
        claim = in_compilers_terms(self.plain(claim))
        return (
            self.would_say(lambda shape_env: shape_env._maybe_evaluate_static(claim)) is sympy.true
        )

    def would_say(self, ask: Callable[[Any], Any], given: Iterable[Any] = ()) -> Any:
        """The answer of a copy, since even a question makes the original simplify its facts."""
        scratch = object.__new__(type(self.shape_env))
        vars(scratch).update(_copied(vars(self.shape_env)), **internals.SCRATCH_SETTINGS)
        try:
            for fact in given:
                scratch.guard_or_defer_runtime_assert(in_compilers_terms(fact), "symlint-trace")
            return ask(scratch)
        except _GIVING_UP:
            return None

    def source_of(self, symbol: Any) -> list[str]:
        """Dynamo's names for the inputs that the symbol stands for."""
        return [source.name for source in self.shape_env.var_to_sources.get(symbol, ())]

    @property
    def function(self) -> str:
        code = self.shape_env.co_fields
        return "{co_name} ({co_filename}:{co_firstlineno})".format_map(code) if code else ""


def _copied(value: Any, depth: int = 3) -> Any:
    """Containers are copied, and what they hold is shared."""
    if not depth or not isinstance(value, _CONTAINERS):
        return value
    copy: Any = value.copy()
    for key, item in value.items() if isinstance(value, dict) else ():
        if isinstance(item, _CONTAINERS):
            copy[key] = _copied(item, depth - 1)
    return copy


def in_compilers_terms(expression: Any) -> Any:
    """The compiler's facts speak of its own quotient and remainder, never of sympy's."""
    functions = sys.modules[internals.FUNCTIONS]

    def remainder(dividend: Any, divisor: Any) -> Any:
        is_plain = dividend.is_nonnegative and divisor.is_nonnegative
        return (functions.Mod if is_plain else functions.PythonMod)(dividend, divisor)

    def quotient(fraction: Any) -> Any:
        parts = fraction.as_numer_denom()
        is_whole = all(part.is_integer for part in parts)
        return functions.FloorDiv(*parts) if is_whole else sympy.floor(fraction)

    return expression.replace(sympy.floor, quotient).replace(sympy.Mod, remainder)
