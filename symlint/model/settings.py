"""What the compiler runs under: options, cached functions, versions and architectures."""

import ast

from symlint.analysis import architectures, options, versions
from symlint.analysis.options import Option
from symlint.model.syntax import Code, SyntaxQuestions
from symlint.syntax.nodes import decorator_names
from symlint.syntax.scopes import Scope


class SettingQuestions(SyntaxQuestions):
    def option(self, code: Code) -> Option | None:
        node = self.site(code)
        is_named = isinstance(node, (ast.Name, ast.Attribute))
        return options.option_behind(self.inference, self.expression(node)) if is_named else None

    def function_decorated_by(self, code: Code) -> Scope | None:
        return options.function_decorated_by(self.inference, self.site(code))

    def ambient_reads(self, function: Scope) -> list[Code]:
        return list(options.ambient_reads(self.inference, function))

    def is_cleared(self, function: Scope) -> bool:
        return options.is_cleared(self.inference, function)

    def takes_self(self, function: Scope) -> bool:
        """Whether a function is a method that is passed the instance."""
        decorators = decorator_names(function.function)
        return function.receiver_name is not None and "classmethod" not in decorators

    def is_version_text(self, code: Code) -> bool:
        return versions.is_version_text(self.inference, self.expression(code))

    def is_text(self, code: Code) -> bool:
        return versions.is_text(self.inference, self.expression(code))

    def names_an_architecture(self, code: Code) -> bool:
        return versions.names_an_architecture(self.inference, self.expression(code))

    def holds_version_texts(self, code: Code) -> bool:
        return versions.holds_version_texts(self.inference, self.expression(code))

    def are_major_and_minor(self, first: Code, second: Code) -> bool:
        major, minor = self.expression(first), self.expression(second)
        return versions.are_major_and_minor(self.inference, major, minor)

    def is_compared_elsewhere(self, subject: Code, test: Code) -> bool:
        """Whether another comparison of `subject` has a say in whether `test` matters."""
        return any(
            versions.other_tests_of(self.inference, self.expression(subject), self.site(test))
        )

    def is_confined_to(self, code: Code, architecture: str) -> bool:
        return architectures.is_confined_to(self.inference, self.site(code), architecture)
