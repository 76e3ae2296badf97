"""A rule's condition. It is tested on `ast`, so LibCST parses only the code that meets it."""

import ast
import functools
import itertools
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, Generic, NamedTuple, Self, TypeVar

import libcst as cst

from symlint.model import Code, Model
from symlint.model.kinds import KINDS, OPERATIONS, PAIRED, Kind, Node, is_text_of_fstring, kinds_of
from symlint.syntax.nodes import end_of, start_of

Found = TypeVar("Found")
_Texts = Iterable[str] | Callable[[Model], Iterable[str]]


class Hit(NamedTuple):
    position: tuple[int, ...]
    method: Callable[..., None]
    arguments: tuple[object, ...]


class Screen(Generic[Found]):
    """Decorates a method of a rule, which gets each node that passes and what `where` found there.

    `kinds` are classes of LibCST. An operator, such as `cst.Modulo`, stands for its operation.
    A class of `ast` serves where LibCST has none to match, as for an f-string of several parts.
    `names` narrows calls, names and attributes: `floor` goes by spelling, `sympy.floor` by origin.
    `words` passes over a file whose text holds none of them.
    `where` is the rest of the condition. A node fails it by any false answer.
    """

    def __init__(
        self,
        *kinds: Kind,
        names: _Texts | None = None,
        words: _Texts | None = None,
        where: Callable[[Model, Any], Found | None] | None = None,
    ) -> None:
        self._kinds, self._names, self._words, self._where = kinds, names, words, where

    def __call__(
        self, method: Callable[[Any, Any, Found], None] | Callable[[Any, Any], None]
    ) -> Self:
        self._method: Callable[..., None] = method
        return self

    def hits(self, model: Model, within: Container[int] | None = None) -> Iterator[Hit]:
        text = model.context.module.source.text
        if self._words is not None and not any(map(text.__contains__, _listed(self._words, model))):
            return
        nodes = itertools.chain.from_iterable(self._of(kind, model) for kind in self._kinds)
        for node in dict.fromkeys(nodes):
            found = None
            if within is not None and model.line(node) not in within:
                continue
            if self._where and not (found := self._where(model, node)):
                continue
            fragment = model.fragments.cst_of(node) if isinstance(node, ast.AST) else node
            # `ast` does not tell `"ab"` from `"a" "b"`, or `[a]` from `(a,)` in a pattern.
            if fragment and any(
                k in OPERATIONS or isinstance(fragment, k) or type(node) is k for k in self._kinds
            ):
                site = model.site(node)
                position = (*start_of(site), *end_of(site)) if isinstance(site, Node) else ()
                yield Hit(position, self._method, (fragment, found) if found else (fragment,))

    def _of(self, kind: type, model: Model) -> Iterable[Code]:
        outline = model.context.outline
        if kind in OPERATIONS:
            return outline.with_operator(*OPERATIONS[kind])
        if kind in KINDS:
            return outline.all(kind)
        if self._names is not None and kind in (cst.Call, cst.Name, cst.Attribute):
            return _named(kind, _listed(self._names, model), model)
        wanted, classes = _counterparts(kind)
        if not classes:
            return model.fragments.unpaired(kind)
        return [
            node
            for cls in classes
            for node in outline.all(cls)
            if not wanted.isdisjoint(kinds_of(node))
            and not is_text_of_fstring(node, outline.parents[node])
        ]


@functools.cache
def _counterparts(kind: type) -> tuple[set[Kind], list[type[ast.AST]]]:
    """The classes of LibCST that are of this kind, and those of `ast` that may stand for them."""
    wanted = {found for found in PAIRED if kind in found.__mro__}
    return wanted, [cls for cls, kinds in KINDS.items() if wanted.intersection(kinds)]


def _listed(texts: _Texts, model: Model) -> Iterable[str]:
    return texts(model) if callable(texts) else texts


def _named(kind: Kind, names: Iterable[str], model: Model) -> Iterable[ast.expr]:
    outline = model.context.outline
    index: Callable[[str], Iterable[ast.expr]] = (
        outline.calls
        if kind is cst.Call
        else outline.mentions
        if kind is cst.Name
        else outline.attributes
    )
    for name in names:
        owner, _, last = name.rpartition(".")
        for spelling in (last, *outline.aliases.get(last, ())):
            for node in index(spelling):
                if not owner or model.qualified_name(getattr(node, "func", node)) == name:
                    yield node
