"""Wrappers for sympy's operators and the compiler's provers.

Each calls the original, shows its answer to the tracer, and returns that answer, unless the
verifier has granted the line the other one. Nothing that goes wrong in between reaches the program.
"""

import logging
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

import sympy

from runtime_check.trace import internals
from runtime_check.trace.knowledge import Knowledge
from runtime_check.trace.patching import Patcher, resolve
from runtime_check.trace.tracer import Tracer

_SYMPY_FOLDER = os.path.join(os.path.dirname(sympy.__file__), "")
Function = Callable[..., Any]
Question = tuple[Callable[[], Any], Knowledge, Callable[[Any], Any]]
"""What a prover was asked, what it knew, and how to ask the same of another shape environment."""


class _Thread(threading.local):
    is_tracing = False
    """The tracer uses sympy and the provers too."""
    is_proving = False
    """A prover tries several ways, and only its last word counts."""


class Hooks:
    def __init__(self, patcher: Patcher, tracer: Tracer) -> None:
        self._patcher = patcher
        self._tracer = tracer
        self._thread = _Thread()

    def watch_shapes(self) -> None:
        patch = self._patcher.patch
        for method in (*internals.COMPARISONS, *internals.OPERATORS):
            wrap = self._operator if method in internals.OPERATORS else self._comparison
            for name in internals.SYMPY_CLASSES:
                if method in vars(getattr(sympy, name)):
                    patch(f"sympy:{name}.{method}", partial(wrap, method))
        patch(internals.DATA_DEPENDENT_ERROR, self._error_maker)
        self._watch_prover(internals.SYMBOOL_PROVER, _of_symbool)
        # What the tracer's own questions make torch log is not the program's output.
        for name in [internals.SIZES, *logging.root.manager.loggerDict]:
            if name.startswith(internals.LOGGERS):
                logging.getLogger(name).addFilter(lambda _: not self._thread.is_tracing)

    def watch_inductor(self) -> None:
        self._watch_prover(internals.PROVER, _of_function)
        for method, claim in internals.ALLOCATOR_PROVERS.items():
            self._watch_prover(f"{internals.ALLOCATOR}.{method}", partial(_of_method, claim))

    def _watch_prover(self, name: str, question: Callable[..., Question]) -> None:
        self._patcher.patch(name, partial(self._prover, name, question))

    def _show(self, name: str, observe: Function, *arguments: Any) -> bool:
        """Whether the answer is granted."""
        if self._thread.is_tracing:
            return False
        try:
            self._thread.is_tracing = True
            return bool(observe(*arguments))
        except Exception as error:
            self._patcher.report(name, error)
            return False
        finally:
            self._thread.is_tracing = False

    def _operator(self, method: str, original: Function) -> Function:
        operator, order = internals.OPERATORS[method], -1 if method.startswith("__r") else 1

        def hook(left: Any, right: Any) -> Any:
            result, operands = original(left, right), (left, right)[::order]
            frame = sys._getframe(1)
            self._show(f"`{operator}`", self._tracer.operated, frame, operator, *operands, result)
            return result

        return hook

    def _comparison(self, method: str, original: Function) -> Function:
        unequal, thread, caller = method == "__ne__", self._thread, sys._getframe

        # This runs millions of times, nearly always for sympy itself.
        def hook(left: Any, right: Any) -> Any:
            answer = original(left, right)
            # sympy leaves `size == 0` to Python, which then says False.
            if answer is unequal or answer is NotImplemented:
                frame = caller(1)
                is_sympys = frame.f_code.co_filename.startswith(_SYMPY_FOLDER)
                is_asked = not is_sympys and not thread.is_proving
                if is_asked and self._show("`==`", self._tracer.found_unequal, frame, left, right):
                    return not unequal
            return answer

        return hook

    def _prover(self, name: str, question: Callable[..., Question], original: Function) -> Function:
        def observe(frame: FrameType, answer: Any, arguments: Any, keywords: Any) -> bool:
            claim, knowledge, ask = question(original, *arguments, **keywords)
            if answer:
                self._tracer.proved(frame, claim)
                return False
            return self._tracer.failed_to_prove(frame, claim(), knowledge, ask)

        def hook(*arguments: Any, **keywords: Any) -> Any:
            if self._thread.is_proving:
                return original(*arguments, **keywords)
            try:
                self._thread.is_proving = True
                answer = original(*arguments, **keywords)
            finally:
                self._thread.is_proving = False
            return (
                self._show(name, observe, sys._getframe(1), answer, arguments, keywords) or answer
            )

        return hook

    def _error_maker(self, original: Function) -> Function:
        def observe(frame: FrameType, arguments: Any, error: Any) -> None:
            self._tracer.could_not_decide(frame, arguments[0], error.cond)

        def hook(*arguments: Any, **keywords: Any) -> Any:
            error = original(*arguments, **keywords)
            self._show(internals.DATA_DEPENDENT_ERROR, observe, sys._getframe(1), arguments, error)
            return error

        return hook


def _of_function(prover: Function, shape_env: Any, expr: Any, *rest: Any, **more: Any) -> Question:
    return lambda: expr, Knowledge(shape_env), lambda other: prover(other, expr, *rest, **more)


def _of_symbool(_: Function, claim: Any) -> Question:
    expr = claim.node.expr
    knowledge = Knowledge(claim.node.shape_env)
    return lambda: expr, knowledge, lambda other: other._maybe_evaluate_static(expr)


def _of_method(
    claim: internals.Claim, prover: Function, allocator: Any, *arguments: Any, **keywords: Any
) -> Question:
    return (
        lambda: claim(sympy, *arguments, **keywords),
        Knowledge.of_allocator(allocator),
        lambda other: prover(resolve(internals.ALLOCATOR)(other), *arguments, **keywords),
    )
