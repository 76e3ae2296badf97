"""Code that ends up in a kernel: what is traced, and what is generated."""

from functools import cached_property

from symlint.analysis import casts
from symlint.analysis.casts import Cast
from symlint.analysis.compiled import Compilation, CompiledCode
from symlint.analysis.emitted_names import EmittedName, EmittedNames
from symlint.model.syntax import Code, SyntaxQuestions
from symlint.syntax.nodes import key_of


class KernelQuestions(SyntaxQuestions):
    def cast(self, code: Code) -> Cast | None:
        return casts.cast_of(self.inference, self.site(code))

    def restores_type_of(self, cast: Cast, tensor: Code) -> bool:
        return cast.like is not None and cast.like == key_of(self.site(tensor))

    def compilation_of(self, code: Code) -> Compilation | None:
        """Where the function around `code` is handed to a compiler, or one that calls it."""
        return self._compiled.compilation_of(self.site(code))

    @property
    def emitted_prefixes(self) -> list[str]:
        return self._emitted.prefixes

    def undefined_names(self, string: Code) -> list[EmittedName]:
        """The helpers that a string names and the tree does not define."""
        names = self._emitted.within(self.expression(string))
        return [name for name in dict.fromkeys(names) if not self._emitted.is_defined(name)]

    def names_defined_under(self, prefix: str) -> list[str]:
        return [name for name in self._emitted.defined_under(prefix) if name.isidentifier()]

    def places_of(self, string: Code, name: EmittedName) -> list[Code]:
        return list(self._emitted.places_of(self.expression(string), name))

    @cached_property
    def _compiled(self) -> CompiledCode:
        return CompiledCode(self.inference)

    @cached_property
    def _emitted(self) -> EmittedNames:
        return EmittedNames(self.inference)
