"""Binary operations on fp16 and bf16, eager and compiled, against float64 on the CPU.

An arithmetic result conforms if it is within one unit in the last place of the exact one. That
fails where a backend rounds a scalar to 16 bits before it computes. A comparison must be exact,
either with its scalar as written or with that rounded to the tensor's dtype, as type promotion has
it: eager takes the second reading and compiled code the first.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch

from runtime_check.errors import Unsupported
from runtime_check.results import Outcome
from runtime_check.scenario import Probe

_DTYPES = {"fp16": torch.float16, "bf16": torch.bfloat16}
_ARITHMETIC = ("add", "sub", "mul", "truediv")
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
# Neither dtype holds these exactly, and the second is past the largest fp16.
_SMALL, _LARGE = 0.3, 70001.0
_SIZE = 64


@dataclass(frozen=True)
class _Case:
    operation: str
    layout: str
    operands: Callable[[Any, Any], tuple[Any, Any]]

    def __call__(self, x: Any, y: Any) -> Any:
        return getattr(operator, self.operation)(*self.operands(x, y))

    def exact_results(self, x: Any, y: Any) -> list[Any]:
        left, right = self.operands(x.double(), y.double())
        readings = [right]
        if self.operation in _COMPARISONS and isinstance(right, float):
            readings.append(torch.tensor(right, dtype=x.dtype).item())
        return [getattr(operator, self.operation)(left, reading) for reading in readings]


def _cases() -> Iterator[_Case]:
    for name in _ARITHMETIC + _COMPARISONS:
        yield _Case(name, "tensor-tensor", lambda x, y: (x, y))
        yield _Case(name, "tensor-scalar", lambda x, y: (x, _SMALL))
        yield _Case(name, "strided", lambda x, y: (x.t()[::2], y[1::2]))
        yield _Case(name, "broadcast", lambda x, y: (x[:, :1], y[0]))
    for name in _ARITHMETIC:
        yield _Case(name, "scalar-tensor", lambda x, y: (_SMALL, x))
        yield _Case(name, "strided-scalar", lambda x, y: (x[:, ::2], _SMALL))
        yield _Case(f"i{name}", "in-place-tensor", lambda x, y: (x.clone(), y))
        yield _Case(f"i{name}", "in-place-scalar", lambda x, y: (x.clone()[::2], _SMALL))
    for name in ("mul", "truediv"):
        yield _Case(name, "large-scalar", lambda x, y: (x, _LARGE))


def _operands(dtype: Any) -> tuple[Any, Any]:
    """Magnitudes from 1/8 to 7/8, so that no exact result overflows fp16, with some ties."""
    generator = torch.Generator().manual_seed(0)
    shape = (2, _SIZE, _SIZE)
    signs = torch.randint(2, shape, generator=generator) * 2 - 1
    x, y = (0.125 + 0.75 * torch.rand(shape, generator=generator)) * signs
    x[0, :4], x[1, :4] = _SMALL, -_SMALL
    y[2] = x[2]
    return x.to(dtype).clone(), y.to(dtype).clone()


def conforms(actual: Any, exact: Any, dtype: Any) -> bool:
    if actual.shape != exact.shape:
        return False
    if exact.dtype == torch.bool:
        return actual.dtype == torch.bool and bool(torch.equal(actual, exact))
    limits = torch.finfo(dtype)
    unit = limits.eps * exact.abs().clamp(min=limits.smallest_normal).log2().floor().exp2()
    return actual.dtype == dtype and bool(((actual.double() - exact).abs() <= unit).all())


def _run(device: str) -> Outcome:
    try:
        torch.ones(1).to(device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise Unsupported(f"the device is not usable here ({cause})") from error

    cases = list(_cases())

    def every_case(x: Any, y: Any) -> list[Any]:
        return [case(x, y) for case in cases]

    # A precompiled header costs more than it saves on two graphs.
    options = {"cpp_cache_precompile_headers": False}
    compiled = torch.compile(every_case, fullgraph=True, dynamic=False, options=options)
    failed, total = [], 0
    for dtype_name, dtype in _DTYPES.items():
        x, y = _operands(dtype)
        for way, function in (("eager", every_case), ("compiled", compiled)):
            for case, actual in zip(cases, function(x.to(device), y.to(device)), strict=True):
                total += 1
                exact = case.exact_results(x, y)
                if not any(conforms(actual.cpu(), each, dtype) for each in exact):
                    failed.append(f"{way} {dtype_name} {case.operation} {case.layout}")
    fault = f"{len(failed)} of {total} cases differ from float64" if failed else None
    return Outcome(fault=fault, failed_cases=failed, facts={"cases": total})


CONFORMANCE = Probe("binary-op-conformance", _run, per_device=True)
