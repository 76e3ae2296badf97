"""Who calls a function, and who reads an attribute, anywhere in the checked file's tree.

The text search says which files to read. That is a recorded question, so a new caller in another
file shows on the next run. Where a name cannot be resolved it counts, so no user is left out.
"""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symlint.analysis.profile_lookup import uncalled
from symlint.inference.context import Context, once_per_file
from symlint.inference.names import Variable
from symlint.syntax.flow import How
from symlint.syntax.nodes import decorator_names, last_name, string_literal
from symlint.syntax.scopes import Scope
from symlint.workspace.imports import may_take
from symlint.workspace.names import files_mentioning
from symlint.workspace.namespaces import trees_next_door

_MOST_FILES = 12  # that are parsed for one name
_PROPERTIES = frozenset({"property", "cached_property"})
_PLAIN_DECORATORS = _PROPERTIES | {"staticmethod", "classmethod", "override", "cache", "lru_cache"}
_LIBRARY = ("builtins.", "functools.", "typing.")
_NAMESPACES = (
    *("globals", "locals", "vars", "eval", "exec", "modules", "import_module", "__import__"),
    *("__globals__", "f_globals", "f_locals", "getmodule", "getmembers", "__dict__"),
)


class Site(NamedTuple):
    """An expression of any file, with the context of that file."""

    cx: Context
    node: ast.expr

    @property
    def parent(self) -> ast.AST:
        return self.cx.outline.parents[self.node]

    @property
    def scope(self) -> Scope:
        return self.cx.locator.scope_around(self.node)


class References(NamedTuple):
    uses: list[Site]
    """The calls of a function, or the reads of an attribute or of a property."""
    others: list[Site]
    """Where it is passed, stored or named in a string, and so may be used from anywhere."""
    is_complete: bool = True
    """False if some user cannot be seen, or if there are too many to read."""


def is_plainly_decorated(cx: Context, function: Scope) -> bool:
    """Whether its callers' arguments reach it, and its result reaches them, unchanged."""
    assert function.parent is not None
    return all(
        last_name(node) in _PLAIN_DECORATORS
        and (cx.resolver.qualified_name(function.parent, node) or "").startswith(_LIBRARY)
        for node in map(uncalled, function.function.decorator_list)
    )


@once_per_file
def callers_of(cx: Context, function: Scope) -> References:
    """For `__init__`, the calls of the class."""
    assert function.parent is not None
    target = function.parent if function.is_method and function.name == "__init__" else function
    if not is_plainly_decorated(cx, function) or _is_called_unseen(cx, target):
        return References([], [], is_complete=False)
    mentions, strings, is_complete = mentions_of(cx, target)
    is_complete = is_complete and not _may_be_looked_up(cx, target)
    if not _PROPERTIES.isdisjoint(decorator_names(function.function)):
        return References(mentions, strings, is_complete)
    calls, values = list[Site](), list(strings)
    for site in mentions:
        if isinstance(site.parent, ast.Call) and site.parent.func is site.node:
            calls.append(Site(site.cx, site.parent))
        else:
            values.append(site)
    return References(calls, values, is_complete)


@once_per_file
def readers_of(cx: Context, attribute: str) -> References:
    """The reads of an attribute of this name, whatever the object.

    They are not complete where a class pattern or a parameter may take the value by that name.
    """
    files = []
    for file in _files_mentioning(cx, attribute, cx.module.location.surroundings, True):
        if file is None:
            return References([], [], is_complete=False)
        files.append(file)
    reads = [site for file in files for site in _loaded(file, file.outline.attributes(attribute))]
    patterns = (pattern for file in files for pattern in file.outline.all(ast.MatchClass))
    is_matched = any(attribute in pattern.kwd_attrs for pattern in patterns) or any(
        parameter.arg == attribute for file in files for parameter in file.outline.all(ast.arg)
    )
    strings = [site for file in files for site in _strings(file, attribute)]
    return References(reads, strings, is_complete=not is_matched)


def _is_called_unseen(cx: Context, target: Scope) -> bool:
    """By Python itself, or by a base class whose source is not read."""
    cls = target.parent if target.is_method else None
    return target.name.endswith("__") or bool(cls and not cx.hierarchy.has_plain_ancestry(cls))


def _may_be_looked_up(cx: Context, target: Scope) -> bool:
    """By a computed name: a method from anywhere, and a function in a file that sees namespaces."""
    outline = cx.of_module(target.module).outline
    names = (name for call in outline.calls("getattr") for name in call.args[1:2])
    return (
        target.is_method
        or any(outline.mentions(name) or outline.attributes(name) for name in _NAMESPACES)
        or any(string_literal(name) is None for name in names)
    )


@once_per_file
def mentions_of(cx: Context, target: Scope) -> References:
    """Where the tree may name a function or a class, also in a string."""
    files = list(mentions_by_file(cx, target, cx.module.location.surroundings, in_full=True))
    return References(
        [site for file in files for site in file.uses],
        [site for file in files for site in file.others],
        all(file.is_complete for file in files) and not _may_be_used_next_door(cx, target),
    )


def _may_be_used_next_door(cx: Context, target: Scope) -> bool:
    location, module = cx.module.location, target.module.name.rpartition(".")[2]
    ask, own = cx.dependencies.ask, location.surroundings
    return not target.is_local and any(
        ask(may_take, tree, target.name, os.path.basename(own), module)
        for tree in ask(trees_next_door, location.root, own)
    )


def mentions_by_file(
    cx: Context, target: Scope, folder: str | None, *, in_full: bool = False
) -> Iterator[References]:
    """The checked file first, and then each of the folder's, which is read only when asked for.

    Unless `in_full`, the context of a site in another file sees only the functions around it.
    """
    is_private, names = target.is_local and not target.is_method, [target.name]
    for name in names:
        own = [cx.of_module(target.module)] if is_private else None
        for file in own or _files_mentioning(cx, name, folder, in_full):
            if file is None:
                yield References([], [], is_complete=False)
                return
            nodes = [
                *file.outline.mentions(name),
                *file.outline.attributes(name) * (not is_private),
            ]
            mentions = [site for site in _loaded(file, nodes) if _may_mean(site, target)]
            strings = [*_strings(file, name), *(_templates(file).get(name, ()) if in_full else ())]
            yield References(mentions, [] if is_private else strings)
            aliases = (alias for alias in file.outline.all(ast.alias) if alias.name == name)
            names += sorted({alias.asname for alias in aliases if alias.asname} - set(names))


def _files_mentioning(
    cx: Context, name: str, folder: str | None, in_full: bool
) -> Iterator[Context | None]:
    """None stands for too many files, or for one that cannot be parsed."""
    paths = cx.dependencies.ask(files_mentioning, folder, name) if folder else []
    others = [path for path in paths if path != cx.module.path]
    yield cx if len(others) <= _MOST_FILES else None
    for module in map(cx.dependencies.module, others):
        if module is None:
            yield None
        else:
            yield cx.of_module(module) if in_full else cx.around(module, name)


def _loaded(cx: Context, nodes: Iterable[ast.expr]) -> list[Site]:
    """`x += 1` reads `x` too."""
    return [
        Site(cx, node)
        for node in nodes
        if type(getattr(node, "ctx", None)) is ast.Load
        or isinstance(cx.outline.parents[node], ast.AugAssign)
    ]


def _strings(cx: Context, name: str) -> Iterator[Site]:
    """`getattr(x, "name")` and the like. Being listed in `__all__` is no use."""
    for node in cx.outline.strings.get(name, ()):
        targets = getattr(cx.outline.statement_of(node), "targets", ())
        if "__all__" not in map(last_name, targets):
            yield Site(cx, node)


@once_per_file
def _templates(cx: Context) -> dict[str, list[Site]]:
    """For each name, the strings that seem to call it, as `"{{ blocks(x) }}"` does."""
    found: dict[str, list[Site]] = defaultdict(list)
    for text, nodes in cx.outline.strings.items():
        code = [node for node in nodes if not isinstance(cx.outline.parents[node], ast.Expr)]
        for name in re.findall(r"\b(\w+)\(", text) if "{" in text else ():
            found[name] += [Site(cx, node) for node in code]
    return found


def _may_mean(site: Site, target: Scope) -> bool:
    """False only if the name is known to stand for something else."""
    if target.is_method and isinstance(site.node, ast.Attribute):
        return True
    symbol = site.cx.resolver.symbol(site.scope, site.node)
    if not isinstance(symbol, Variable) or symbol == (target.parent, target.name):
        return True
    return any(binding.how is How.IMPORT for binding in symbol.bindings)
