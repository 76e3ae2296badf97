"""Every name of torch and sympy that the tracer relies on. `module:attribute` is a hook's place."""

from collections.abc import Callable
from typing import Any

SHAPES = "torch.fx.experimental.symbolic_shapes"
SIZES = "torch._inductor.sizevars"
FUNCTIONS = "torch.utils._sympy.functions"

COMPILE = "torch._inductor.compile_fx:fx_codegen_and_compile"
DATA_DEPENDENT_ERROR = f"{SHAPES}:ShapeEnv._make_data_dependent_error"
CACHE_FOLDER = "torch._inductor.runtime.cache_dir_utils:cache_dir"
DEFAULT_CACHE_FOLDER = "torch._inductor.runtime.cache_dir_utils:default_cache_dir"
HEADERS_FOLDER = "precompiled_headers"

PROVER = f"{SIZES}:statically_known_true"
"""Takes a shape environment and a claim."""
SYMBOOL_PROVER = f"{SHAPES}:_static_eval_sym_bool"
"""Behind the public `statically_known_true`, which Dynamo knows by its identity."""
ALLOCATOR = f"{SIZES}:SizeVarAllocator"
VIRTUALIZED = "torch._inductor.virtualized:V"
TRACING_CONTEXT = "torch._guards:TracingContext"

Claim = Callable[..., Any]
"""Takes sympy and a prover's arguments, and gives what the prover is asked to show."""

ALLOCATOR_PROVERS: dict[str, Claim] = {
    "statically_known_true": lambda sympy, expr: expr,
    "statically_known_multiple_of": lambda sympy, numerator, denominator: sympy.Eq(
        sympy.Mod(numerator, denominator, evaluate=False), 0, evaluate=False
    ),
    "statically_known_list_equals": lambda sympy, left, right: (
        len(left) == len(right) and sympy.And(*map(sympy.Eq, left, right))
    ),
}
"""The allocator's other provers ask the first of these once, and return its answer."""

HARMLESS_ASKERS = {"expect_true", "evaluate_min", "statically_known_false", "_guard_or"}
"""These add a guard when a proof fails, or did not want it to succeed."""

COMPARISONS = ("__eq__", "__ne__")
OPERATORS = {
    "__floordiv__": "//",
    "__rfloordiv__": "//",
    "__divmod__": "//",
    "__rdivmod__": "//",
    "__mod__": "%",
    "__rmod__": "%",
}
SYMPY_CLASSES = ("Basic", "Expr", "Number", "Rational", "Integer")

DELIBERATE = ("sympy", "mpmath", "torch.utils._sympy", f"{SHAPES}.DimConstraints")
"""Code that means sympy's own operators."""
SHAPE_MACHINERY = (
    SHAPES,
    SIZES,
    "torch.fx.experimental.sym_node",
    "torch.fx.experimental.recording",
    "torch.fx.experimental._size_hinting",
    "torch.SymInt",
    "torch.SymFloat",
    "torch.SymBool",
)
"""Code that answers questions about sizes. An event belongs to the line that asked."""

LOGGERS = (SIZES, "torch.fx.experimental", "torch.utils._sympy")
"""Those that a proof may write to."""

SCRATCH_SETTINGS: dict[str, Any] = {
    "frozen": False,
    "runtime_asserts_frozen": False,
    "_translation_validation_enabled": False,
    "_log_guard": lambda *_, **__: None,
}
"""With these, a copy of a shape environment takes new facts and tells nobody."""

INFIX_FUNCTIONS = {"FloorDiv": "//", "CleanDiv": "//", "Mod": "%", "PythonMod": "%"}
CALLED_FUNCTIONS = {"Max": "torch.sym_max", "Min": "torch.sym_min"}
"""How a user writes the compiler's functions."""
