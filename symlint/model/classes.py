"""Classes, and the tests for them."""

import ast
from functools import cached_property
from typing import TypeAlias

from symlint.analysis import instance_checks as class_tests
from symlint.analysis import named_classes, shadowing, twins
from symlint.analysis.instance_checks import ClassTest
from symlint.analysis.named_classes import Mention, NamedClass
from symlint.analysis.shadowing import FailedTest
from symlint.analysis.values import Value
from symlint.inference.names import name_of
from symlint.model.syntax import Code, SyntaxQuestions
from symlint.profiles.names import Reference
from symlint.syntax.nodes import start_of
from symlint.syntax.scopes import Scope

Class: TypeAlias = Scope


class ClassQuestions(SyntaxQuestions):
    def class_test(self, code: Code) -> ClassTest | None:
        return class_tests.class_test(self.inference, self.site(code))

    def subject(self, test: ClassTest) -> Value:
        return Value(class_tests.subject_type(self.inference, test))

    def tested_classes(self, test: ClassTest) -> list[Class | str | None]:
        """Each a class in the tree, the name of one outside it, or None if unknown."""
        return class_tests.classes_in(self.inference, test)

    def is_defensive(self, test: ClassTest) -> bool:
        return class_tests.is_defensive(self.inference, test.node)

    def is_open_to_others(self, test: ClassTest) -> bool:
        """Whether the subject is `self`, or is passed the tested class within this file."""
        return class_tests.is_open_to_others(self.inference, test)

    def outruns_a_return_type(self, test: ClassTest, held: list[Class]) -> bool:
        """Whether the subject is what a call gave, and is used as only a tested class can be."""
        return class_tests.outruns_a_return_type(self.inference, test, held)

    def attributes_guarded(self, test: ClassTest) -> set[str]:
        return class_tests.attributes_guarded(self.inference, test)

    def are_disjoint(self, held: Class, tested: Class) -> bool:
        return class_tests.are_disjoint(self.inference, held, tested)

    def is_subclass(self, cls: Class, other: Class) -> bool:
        return self.inference.hierarchy.is_subclass(cls, other)

    def has_member(self, cls: Class, name: str) -> bool:
        return self.inference.hierarchy.has_member(cls, name)

    def classes_built_by(self, cls: Class) -> list[Class]:
        return class_tests.classes_built_by(self.inference, cls)

    def classes_beside(self, cls: Class) -> list[Class]:
        return class_tests.classes_beside(self.inference, cls)

    def classes_named(self, test: Code) -> list[NamedClass | None]:
        """The classes that `isinstance`, a pattern or a search such as `.has` certainly covers."""
        return named_classes.classes_tested_by(self.inference, self.site(test))

    def classes_tested_alongside(self, test: Code) -> list[NamedClass | None]:
        """Those of all the function's tests of the same subject, this one included."""
        tests = named_classes.tests_of_same_subject(self.inference, self.site(test))
        return [cls for other in tests for cls in self.classes_named(other)]

    def class_called(self, reference: Reference) -> NamedClass:
        symbol = self.inference.resolver.dotted(reference.dotted)
        return self.inference.hierarchy.class_of(symbol) or name_of(symbol)

    def is_function(self, reference: Reference) -> bool:
        resolver = self.inference.resolver
        return any(f.is_function for f in resolver.definitions(resolver.dotted(reference.dotted)))

    def derives_from(self, cls: NamedClass, base: NamedClass | None) -> bool:
        return base is not None and named_classes.derives_from(self.inference, cls, base)

    def foreign_class(self, code: Code) -> str | None:
        """The class of sympy that a name spells out, if the compiler has a twin of it."""
        node = self.expression(code)
        name = self.inference.resolver.qualified_name(self._scope(node), node)
        is_read = isinstance(getattr(node, "ctx", None), ast.Load)
        if name in self.profile.twins and is_read:
            return name if named_classes.is_spelled_out(self.inference, node) else None
        return None

    def mention(self, code: Code) -> Mention:
        """What is done with the class that `code` names."""
        return named_classes.mention_of(self.inference, self.expression(code))

    def is_chosen_over_twin(self, code: Code, name: str, twin: Reference) -> bool:
        """Whether `code`, which names `name`, stands beside the twin or rebuilds a tested value."""
        return twins.is_chosen_over_twin(self.inference, self.expression(code), name, twin.dotted)

    def test_without_twin(self, name: str, twin: Reference) -> Code | None:
        """The first place where the file looks for the class `name` alone."""
        if name not in self._tests_without_twin:
            found = twins.tests_without_twin(self.inference, name, twin.dotted)
            self._tests_without_twin[name] = min(found, key=start_of, default=None)
        return self._tests_without_twin[name]

    @cached_property
    def _tests_without_twin(self) -> dict[str, ast.expr | None]:
        return {}

    def is_in_printer(self, code: Code) -> bool:
        return named_classes.is_in_printer(self.inference, self.site(code))

    def opens_a_branch(self, code: Code) -> bool:
        return shadowing.opens_a_branch(self.inference, self.site(code))

    def failed_before(self, test: ClassTest) -> list[FailedTest]:
        return shadowing.failed_before(self.inference, test)
