"""Classes, and the tests for them."""

from typing import TypeAlias

from symlint.model.syntax import Code, SyntaxQuestions
from symlint.semantic import class_tests
from symlint.semantic.class_tests import ClassTest
from symlint.semantic.scopes import Scope
from symlint.semantic.values import Value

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
