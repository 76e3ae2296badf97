"""The functions that do for a `SymInt` what Python's operators and built-ins do for an `int`."""

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.inference import types as t
from symlint.model import Code, Model


def helper(model: Model, fixer: Fixer, job: str) -> cst.BaseExpression:
    reference, cx = model.profile.symint_helpers[job], model.context
    package = reference.module.partition(".")[0]
    # The profile vouches for the names of a package that it describes. Others must be seen.
    is_read = isinstance(cx.resolver.module_named(cx.module, package), t.Namespace)
    if not is_read and package not in model.profile.packages:
        fixer.unsafe(f"`{package}` was not read, so it may lack `{reference.name}`")
    return fixer.refer(reference)


def call_helper(model: Model, fixer: Fixer, job: str, *arguments: Code) -> cst.Call:
    return cst.Call(helper(model, fixer, job), [cst.Arg(fixer.keep(each)) for each in arguments])
