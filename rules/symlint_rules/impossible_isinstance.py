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
The fix names the intended class. It is safe when the wrong class constructs exactly one class that
fits the value's type, and that class has every attribute that the branch uses. It is unsafe when an
attribute is missing, or when the class was chosen for its similar name alone.

## References
- [Deterministic mode passes over the extern kernel](https://github.com/pytorch/pytorch/issues/184416)
"""

import libcst as cst

from symlint.errors import nearest
from symlint.fixes.fixer import Fixer
from symlint.model import Class, ClassTest
from symlint.profiles.names import Reference
from symlint.rule import Operand, Rule, Screen

_SIMILAR = 0.7


class Visitor(Rule):
    screens = (
        Screen(cst.Call, names=["isinstance"], operand=Operand.OF_UNRELATED_CLASS),
        Screen(cst.MatchClass, operand=Operand.OF_UNRELATED_CLASS),
    )

    def visit_Call(self, node: cst.Call) -> None:
        self._check(node)

    def visit_MatchClass(self, node: cst.MatchClass) -> None:
        self._check(node)

    def _check(self, node: cst.Call | cst.MatchClass) -> None:
        model = self.model
        test = model.class_test(node)
        if test is None or model.is_defensive(test):
            return
        named = model.tested_classes(test)
        tested = [cls for cls in named if isinstance(cls, Class)]
        if not tested or len(tested) < len(named) or not (held := model.subject(test).classes):
            return
        if not all(model.are_disjoint(cls, other) for cls in held for other in tested):
            return
        if model.is_open_to_others(test):
            return
        fixer = self.fixer(node)
        intended = self._intended(test, held, tested[0], fixer) if len(tested) == 1 else None
        if not intended and model.outruns_a_return_type(test, held):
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
                model.explain(test.subject, hinted=False),
                "no class in the tree derives from both, so the branch never runs",
            ],
            help=""
            if intended
            else f"test for a subclass of `{held[0].name}`, or mend the annotation",
            fixer=fixer if intended else None,
        )

    def _intended(
        self, test: ClassTest, held: list[Class], wrong: Class, fixer: Fixer
    ) -> Class | None:
        model = self.model

        def fitting(classes: list[Class]) -> dict[str, Class]:
            return {
                cls.name: cls
                for cls in classes
                if cls.path == cls.name
                and cls not in held
                and any(model.is_subclass(cls, base) for base in held)
            }

        candidates = fitting(model.classes_built_by(wrong))
        if len(candidates) != 1:
            beside = [cls for home in (wrong, *held) for cls in model.classes_beside(home)]
            candidates = candidates or fitting(beside)
            name = nearest(wrong.name, candidates, _SIMILAR)
            candidates = {name: candidates[name]} if name else {}
            fixer.unsafe("the class was chosen for its similar name")
        if not candidates:
            return None
        [intended] = candidates.values()
        for attribute in sorted(model.attributes_guarded(test)):
            if not model.has_member(intended, attribute):
                fixer.unsafe(f"`{intended.name}` has no `{attribute}`, which the branch uses")
        if model.qualified_name(test.classes) != wrong.qualified_name:
            fixer.impossible("the class is not named in the test itself")
        fixer.release(test.classes)
        fixer.replace(test.classes, fixer.refer(Reference(intended.module.name, intended.name)))
        return intended


def _either(classes: list[Class]) -> str:
    return " or ".join(f"{'an' if c.name[0] in 'AEIO' else 'a'} `{c.name}`" for c in classes)
