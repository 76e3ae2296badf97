"""The questions that stand for what a check has read of another module."""

import ast

from symlint.source import Source
from symlint.source.type_parameters import type_parameters
from symlint.syntax.flow import How
from symlint.syntax.imports import Location
from symlint.syntax.nodes import text_of
from symlint.syntax.scopes import ALL_NAMES, Scope
from symlint.workspace.files import digest_of
from symlint.workspace.questions import File


@File.question
def location(file: File) -> Location | None:
    """None if the file cannot be read or parsed."""
    return file.location if file.module else None


@File.question
def of_file(file: File) -> str:
    return file.state()


@File.question
def of_name(file: File, scope_path: str, name: str) -> str:
    """Changes whenever what a name means in the module or in one of its classes may change.

    It covers the text of the statements that bind the name, but not their position, and of a class
    only the header. What those statements mention is read, and so fingerprinted, in its turn.
    """
    module, source = file.module, file.source
    if module is None or source is None:
        return ""
    scopes = [module.scope]
    for part in filter(None, scope_path.split(".")):
        scopes = [inner for outer in scopes for inner in outer.definitions(part)]
    texts = (text for scope in scopes for text in _texts(source, scope, name))
    return digest_of("\0".join(texts).encode(errors="surrogatepass"))  # No source holds a NUL.


def _texts(source: Source, scope: Scope, name: str) -> list[str]:
    if name == ALL_NAMES:
        return [repr([scope.names, scope.class_names, scope.field_names])]
    texts = [repr([scope.binds(name), scope.declares_global(name), scope.is_rebound(name)])]
    for binding in scope.bindings(name):
        statement = binding.statement
        assert isinstance(statement, ast.stmt)
        if isinstance(statement, ast.ClassDef) and binding.how is How.DEFINITION:
            parts = statement.decorator_list, statement.bases, statement.keywords
            header = [list(map(ast.dump, part)) for part in parts]
            texts.append(repr([header, sorted(type_parameters(statement))]))
        else:
            texts.append(text_of(statement, source))
    stores = scope.attribute_stores(name) if scope.is_class else ()
    return texts + [method.function_text for method, _ in stores]
