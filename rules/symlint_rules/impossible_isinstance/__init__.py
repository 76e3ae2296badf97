"""
## What it finds
An `isinstance` test, or a class pattern in `match`, for a class that the value can never be.

The value's type must be fully known. Both classes must be defined in source that symlint reads,
share no ancestor there, and have no common subclass anywhere in the tree. Asserts, guards that
raise and one class among several accepted ones are left alone, as are protocols, proxies,
classes with a metaclass of their own, and classes that are mixed in at run time.

So are tests that show the known type to be incomplete: of `self`; of a parameter to which the same
file passes the tested class; and of a call's result that the branch then uses as the tested class,
unless an intended class is in sight.

It also finds a test for a class that wraps sympy, such as `torch.SymInt`, on a value that sympy or
the compiler has built.

## Why it matters
The branch is dead, and nothing says so. Inductor's deterministic mode looked for an
`ExternKernelChoice` in a list of `ChoiceCaller`s, where the extern kernels are
`ExternKernelCaller`s, and so it picked whichever kernel came first.

## Example
```python
class Caller:
    pass


class ExternCaller(Caller):
    pass


class ExternChoice:
    def bind(self):
        return ExternCaller()


def externs(callers: list[Caller]):
    return [caller for caller in callers if isinstance(caller, ExternChoice)]
```

## Use instead
```python
class Caller:
    pass


class ExternCaller(Caller):
    pass


class ExternChoice:
    def bind(self):
        return ExternCaller()


def externs(callers: list[Caller]):
    return [caller for caller in callers if isinstance(caller, ExternCaller)]
```

## Fix safety
The fix names the intended class, and so a dead branch starts to run. It is safe only if all of this
is shown:

- The wrong class constructs exactly one class that fits the value's type.
- That class is defined before the test can run, in this module or in one that it imports from on
  every path.
- No other test in the function would lose values to this one.
- The test is a whole condition, and leads straight to a `return` of the answer, a constant, the
  value, or data that every instance of the class has. The `return` may be of a list that the test
  filters, or of its first item.
- Nothing in the tree calls the function, and it is no method. Or it has no effects and picks one
  item of a list, as it does with `items[0]` or `min(items)` when none passes, and its callers use
  only members that the intended class shares with the list's class.

It is unsafe otherwise, and when the class was chosen for its similar name alone. There is no fix
where the function already tests the value for the intended class.

## References
- [Deterministic mode passes over the extern kernel](https://github.com/pytorch/pytorch/issues/184416)
"""

import libcst as cst

from symlint.model import ClassTest
from symlint.rule import Rule, Screen
from symlint.syntax.scopes import Scope
from symlint_rules.impossible_isinstance.condition import Mismatch, mismatch, tracing_class_on_sympy
from symlint_rules.impossible_isinstance.intent import contradicts_a_return_type, intended_class


class Visitor(Rule):
    @Screen(cst.Call, cst.MatchClass, names=["isinstance"], where=mismatch)
    def class_test(self, node: cst.Call | cst.MatchClass, found: Mismatch) -> None:
        model, fixer, (test, held, tested) = self.model, self.fixer(node), found
        intended = intended_class(model, found, fixer) if len(tested) == 1 else None
        if not intended and contradicts_a_return_type(model.context, found):
            return
        if intended and isinstance(node, cst.MatchClass) and node.patterns:
            fixer.unsafe("positional patterns may mean other attributes of the intended class")
        message = (
            f"{model.quote(test.subject)} is {_either(held)}, which is never {_either(tested)}"
        )
        self.report(
            node,
            f"{message}; did you mean `{intended.name}`?" if intended else message,
            notes=[
                model.explain(test.subject, weak_evidence=False),
                "no class in the tree derives from both, so the test is always false",
            ],
            help=""
            if intended
            else f"test for a subclass of `{held[0].name}`, or mend the annotation",
            fixer=fixer if intended else None,
        )

    @Screen(
        cst.Call,
        cst.MatchClass,
        names=["isinstance"],
        words=lambda model: model.profile.sympy_wrappers.last_names,
        where=tracing_class_on_sympy,
    )
    def wrapper_test(self, node: cst.Call | cst.MatchClass, test: ClassTest) -> None:
        model = self.model
        self.report(
            node,
            f"{model.quote(test.subject)} is a sympy value, which is never "
            f"a {model.quote(test.classes)}",
            notes=[model.explain(test.subject, weak_evidence=False), "so the test is always false"],
            help="test whether it has free symbols",
        )


def _either(classes: list[Scope]) -> str:
    return " or ".join(f"{'an' if c.name[0] in 'AEIO' else 'a'} `{c.name}`" for c in classes)
