"""Write docs/rules.md from the rules' docstrings. With --check, fail if it is out of date."""

import argparse
import re
import sys
from pathlib import Path

from symlint.catalogue import RULES, RuleInfo
from symlint.report.rules import default_of, page

REFERENCE = Path(__file__).resolve().parent.parent / "docs" / "rules.md"
_HEAD = """\
<!-- Written by scripts/generate_rule_reference.py. Edit the docstrings in rules/ instead. -->

# Rules

`symlint --explain RULE` prints the same pages. [Configuration](configuration.md#choosing-rules)
says how to turn rules on and off.

| Code | Name | Finds | Fix | Default |
|---|---|---|---|---|
"""
_SAFETY = """\
## Where the rules on sympy are silent

- **Symbols were ruled out**: by a test on the way, by a predicate or a helper that raises, by a
  flag or an attribute that remembers a test, or by every caller in the tree and every place that
  builds the class. A test of one value says nothing about another.
- **The sympy is the module's own.** It makes its own symbols, or builds and takes apart sympy's
  classes, and neither imports the compiler nor is called by a module that does.
- **The profile says so**: in kernels, and in code that uses sympy's operators on purpose.

A helper, method or constructor that is at fault only for what it is passed is reported at the call,
also where it is annotated `int`. A file's calls of one helper are one finding.

## Where the rules on SymInt look

A tensor's size is a `SymInt` only under tracing. So SYM501 to SYM503 look only at:

- torch's own meta functions, references, decompositions and primitives;
- a function that is registered as one of these, or as a fake implementation, in any package;
- what such a function calls in its file, and a function of another file that it calls and that
  holds a check.

Eager code, kernels and tests are silent. A value counts if it comes from `.shape`, `.size()`,
`.stride()`, `.numel()`, `.item()`, `.tolist()` or an annotation with `SymInt`, also through the
file's calls. A parameter of which nothing is known does not count, nor a size that has passed a
test such as `has_hint`. A size *depends on data*, or is unbacked, if the compiler has no example
value for it, as for that of `x[mask]`.

## What "safe" promises

A fix is safe only by proof, and only in a few forms. symlint has followed every use of the value
that the fix changes:

- A quotient ends in something that the [profile](profiles.md#what-takes-the-new-classes) lists as
  taking it, such as a layout, and reaches no proof. In an index it is a quotient of sizes.
- A test on a remainder keeps sympy's answer and adds the compiler's. It only chooses between
  constants, and these end in text or in a kernel's options. The file's related tests are fixed with
  it.
- A class test leads straight to a `return` of what passed.

After a safe fix, the tree's code raises no new exception, computes the same values and loses no
proof that it asks for. A test may come out differently only by becoming right: a size that is known
to be a multiple now counts as one, and an instance of the intended class passes. Each name that a
fix writes exists in the sources being read, and the compiler is imported only by code that imports
it already. Each rule's page gives its conditions in full.

An *unsafe* fix keeps what sympy is seen to fold or prove, but something was not shown, and the
finding says what. `--fix --unsafe-fixes` applies it, and
[`symlint-verify --corpus --unsafe-fixes`](verification.md) tries it on real programs. Where every
known rewrite would lose something, there is no fix, and a note says why.

The promise rests on what symlint cannot check:

- The profile is right, and so are annotations that no caller in the tree belies. A value that is
  annotated as a sympy expression is an integer, and no size or stride is negative.
- The compiler's provers are right. sympy 1.14 takes `m * (2*k + 2) / 6` for an integer, so torch
  2.16.0's prover of multiples can err on a size that holds an even product, `Min` or `Max`. A fix
  does not call it on a quotient that it sees sympy's `//` make.
- The compiler does better with its own quotient in an index or a layout. It may know less of its
  bounds, such as `n // 2 <= n`, and so install a guard; `symlint-verify` shows that.
- The compiler's code for its own quotient is right. On a CPU, torch 2.11.0 and 2.16.0 err
  for the `FloorDiv` of a loop's variable, as in `x.repeat_interleave(16)[:40] * y`. A fix is held
  back where it sees such a quotient reach an index, but not if it returns it to unseen code.
- A plain function that nothing in its top-level package calls is called by the compiler, which
  takes its own classes and either outcome of a test. So a quotient that was a Python `int` may come
  back as a `sympy.Integer`.
- Nothing needs a quotient to match one that another file, or a size, still holds as sympy's
  `floor(a / b)`. Nothing needs a test's answer to match that of a test in another file, of one
  with another dividend and a computed divisor, or of one in other words than
  [SYM103](#sym103-structural-comparison) lists.
- A value of unknown type that is added to or multiplied into an index is an integer.
- A constant that a test chooses, such as `options["EVEN"] = True`, is right for every size that is
  proved to pass. A template or a function that cannot be followed reads an option only by its name.
- The caller of a function that picks one item of a list can work with any item.
- Nothing is patched at run time, and no file looks up another's function by a computed name or
  from a template that is not a Python file.
- Nothing needs the module to lack a name that a fix imports: no list of its classes, no test for
  that name, and no second run of its source. A fix looks for such reflection in its own file alone.

The promise is for fixes applied as a whole by `--fix`. A fix whose partner is ignored, in the
baseline or not selected is held back as unsafe.
"""
_FENCED_BLOCK_OR_HEADING = re.compile(r"^```.*?^```|^(#+ )", re.MULTILINE | re.DOTALL)


def reference() -> str:
    pages = (_one_level_down(page(rule)) for rule in RULES)
    return "\n".join([_HEAD + "".join(map(_row, RULES)), _SAFETY, *pages])


def _row(rule: RuleInfo) -> str:
    cells = (
        f"[{rule.code}](#{rule.code.lower()}-{rule.name})",
        rule.name,
        rule.summary.replace("|", "\\|"),
        "yes" if rule.fixable else "no",
        default_of(rule),
    )
    return f"| {' | '.join(cells)} |\n"


def _one_level_down(markdown: str) -> str:
    return _FENCED_BLOCK_OR_HEADING.sub(lambda m: f"#{m[1]}" if m[1] else m[0], markdown)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing")
    text = reference()
    if not parser.parse_args().check:
        REFERENCE.write_text(text, encoding="utf-8", newline="\n")
    elif not REFERENCE.exists() or REFERENCE.read_text(encoding="utf-8") != text:
        sys.exit("docs/rules.md is out of date: run scripts/generate_rule_reference.py")


if __name__ == "__main__":
    main()
