"""
## What it finds
A sympy expression that an f-string, `str`, `format`, `%` or `map(str, ...)` writes into generated
code. The text counts as code if it reaches a writer, such as `writeline`, or if it holds a call, a
subscript or an operator and a code generator returns it. A code generator is a function of the
compiler's `codegen` package, or of a file that uses one of its printers.

It is silent for a bare symbol, which prints the same in every language, for a field inside a
name, a string or a comment of the generated code, and in `__str__`, `__repr__` and functions with
`debug` in their names.

## Why it matters
`str` writes sympy's own notation: `s0**2`, `(s0//2)` or `Max(1, s0)`. In C++ the first is a syntax
error and the second starts a comment, and no language defines `Max`. Static shapes and plain
symbols hide the fault, so the kernel fails to compile only for some dynamic shapes.

## Example
```python
def declare_scratch(code, node):
    code.writeline(f"float scratch[{node.get_numel()}];")
```

## Use instead
```python
from torch._inductor.codegen.cpp_utils import cexpr


def declare_scratch(code, node):
    code.writeline(f"float scratch[{cexpr(node.get_numel())}];")
```

## Fix safety
There is a fix only where the file uses just one printer, and that can be reached from the line. It
is always unsafe: the text may be in another language than the printer's, a printer may not know
how the kernel names a size, and it writes even a number differently, as `4L`.

## References
- [pytorch/pytorch#197087](https://github.com/pytorch/pytorch/issues/197087)
"""

import ast

import libcst as cst

from symlint.fixes.fixer import Fixer
from symlint.model import Model
from symlint.profiles.names import is_within
from symlint.rule import Rule, Screen
from symlint.syntax.nodes import last_name, root_of
from symlint_rules.unprinted_expression.condition import Unprinted, unprinted_in
from symlint_rules.unprinted_expression.destinations import printers_in_file


def code_words(model: Model) -> list[str]:
    """The empty word if the file may write code, else none."""
    cx, profile = model.context, model.profile
    is_generator = is_within(cx.module.name, profile.code_generators)
    has_writer = any(map(cx.outline.calls, profile.code_writers.last_names))
    return [""] * bool(is_generator or has_writer or printers_in_file(cx))


class Visitor(Rule):
    needs = ("floor_div", "mod")

    @Screen(
        *(ast.JoinedStr, cst.Modulo, cst.Call),
        names=["str", "repr", "format", "map"],
        words=code_words,
        where=unprinted_in,
    )
    def text(self, text: cst.BaseExpression, found: Unprinted) -> None:
        model = self.model
        used = [model.quote(printer) for printer in printers_in_file(model.context)]
        known = [f"`{name}`" for name in sorted(self.profile.expression_printers.last_names)]
        for value in found.values:
            self.report(
                value,
                f"{model.quote(value)} is written by `str`, so the generated code fails to compile "
                "when it is an expression such as `s0**2` or `Max(1, s0)`",
                notes=[model.explain(value), found.destination],
                help=f"pass it through the language's printer: {', '.join(used or known)}",
                fixer=self._printed(model.expression(text), value),
            )

    def _printed(self, text: ast.expr, value: ast.expr) -> Fixer | None:
        model, fixer = self.model, self.fixer(value)
        printers = printers_in_file(model.context)
        if len(printers) != 1 or not self._is_in_reach(printers[0], value):
            return None
        fixer.unsafe("the text may be in another language than the printer's")
        printer = cst.parse_expression(ast.unparse(printers[0]))
        if isinstance(text, ast.Call) and last_name(text.func) in ("map", "str", "repr"):
            is_each = last_name(text.func) == "map"
            target = text.args[0] if is_each else text.func
        else:
            is_each, target = False, value
        if not is_each and not model.value(value).may_be_symbolic:
            fixer.impossible("each item of the container needs the printer")
        if target is not value:
            return fixer.replace(target, printer)
        return fixer.replace(value, cst.Call(printer, [cst.Arg(fixer.keep(value))]))

    def _is_in_reach(self, printer: ast.expr, value: ast.expr) -> bool:
        """Whether its spelling means the same here: a global, or a member of the same `self`."""
        cx, root = self.model.context, root_of(printer)
        if not isinstance(root, ast.Name):
            return False
        here, there = cx.locator.scope_around(value), cx.locator.scope_around(printer)
        if root.id == here.receiver_name == there.receiver_name:
            return here.parent is there.parent
        return cx.resolver.lookup(here, root.id) == cx.resolver.lookup(there, root.id)
