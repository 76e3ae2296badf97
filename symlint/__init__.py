"""A linter for the silent bugs of sympy-based compilers. See docs/api.md."""

from symlint.api import check, fix
from symlint.errors import SymlintError
from symlint.findings import Change, Edit, Failure, Finding, Fix, Result, Span
from symlint.version import VERSION

__version__ = VERSION
__all__ = [
    "Change",
    "Edit",
    "Failure",
    "Finding",
    "Fix",
    "Result",
    "Span",
    "SymlintError",
    "__version__",
    "check",
    "fix",
]
