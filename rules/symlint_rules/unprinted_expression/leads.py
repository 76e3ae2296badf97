"""A look at spellings, which spares inference for nearly all the fields of a code generator.

A value has a lead if something that it is made of is spelled like a source of sympy values in the
profile, or if this file annotates it with a class of sympy, or tests it for one.
"""

import ast
import bisect
import functools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from symlint.inference.context import Context, once_per_file
from symlint.profiles import Profile
from symlint.syntax.nodes import argument_for, end_of, last_name, start_of, walk

_CARRIERS = frozenset(
    {"list", "tuple", "sorted", "reversed", "enumerate", "zip", "next", "iter", "cast"}
    | {"sum", "prod", "min", "max", "abs", "items", "values", "keys", "get", "pop"}
)
_SYMBOLIC = frozenset({"size", "expr", "fraction", "derived", "derived_size", "relation"})
_BINDERS = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr, ast.For, ast.comprehension)
_GROWERS = ("append", "extend", "insert")


@once_per_file
def leads_of(cx: Context) -> "Leads":
    return Leads(cx)


class Leads:
    def __init__(self, cx: Context) -> None:
        self._outline, self._classes = cx.outline, cx.profile.sympy_classes.last_names
        self._sources, self._carriers, self._writers = _spellings(cx.profile)
        self._known: dict[tuple[ast.AST | None, str], bool] = {}
        self._functions: dict[str, list[ast.FunctionDef]] = defaultdict(list)
        self._outermost: list[ast.FunctionDef] = []
        for function in cx.outline.all(ast.FunctionDef):
            self._functions[function.name].append(function)
            if not self._outermost or function.lineno > (self._outermost[-1].end_lineno or 0):
                self._outermost.append(function)
        self._first_lines = [function.lineno for function in self._outermost]

    def has(self, node: Any) -> bool:
        kind = type(node)
        if kind is ast.Name:
            function = self._function_around(node)
            return (
                function is not None
                and (self._remembered(function, node.id) or self._has_passed_test(function, node))
                and not self._was_made_text(function, node)
            )
        if kind is ast.Attribute:
            is_carried = node.attr in self._carriers
            return self.has(node.value) if is_carried else self._remembered(None, node.attr)
        if kind is ast.Call:
            name = last_name(node.func)
            if name not in self._carriers:
                return self._remembered(None, name) or (
                    self._is_plain_helper(name) and any(map(self.has, node.args))
                )
            return any(map(self.has, (*node.args, getattr(node.func, "value", None))))
        return any(map(self.has, _parts(node)))

    def _function_around(self, node: Any) -> ast.FunctionDef | None:
        """The outermost, since an inner function sees its variables."""
        index = bisect.bisect(self._first_lines, node.lineno) - 1
        is_inside = index >= 0 and node.lineno <= (self._outermost[index].end_lineno or 0)
        return self._outermost[index] if is_inside else None

    def _is_plain_helper(self, name: str) -> bool:
        """A function without an annotation often gives back what it is handed."""
        functions = self._functions.get(name, ())
        return any(not each.returns and each.col_offset == 0 for each in functions)

    def _was_made_text(self, function: ast.FunctionDef, name: ast.Name) -> bool:
        """Whether its last assignment above gave it a text, as `index = printed(index)` does."""
        for mention in reversed(self._outline.mentions(name.id, function)):
            if mention.lineno < name.lineno and type(mention.ctx) is ast.Store:
                statement = self._outline.parents[mention]
                is_over = type(statement) is ast.Assign and end_of(statement) < start_of(name)
                return is_over and self._is_text(getattr(statement, "value", None))
        return False

    def _is_text(self, node: ast.AST | None) -> bool:
        if type(node) is not ast.Call:
            return type(node) is ast.JoinedStr or type(getattr(node, "value", None)) is str
        name = last_name(node.func)
        declared = (function.returns for function in self._functions.get(name, ()))
        return name in self._writers or any(each and last_name(each) == "str" for each in declared)

    def _has_passed_test(self, function: ast.FunctionDef, name: ast.Name) -> bool:
        """Whether it stands under `if isinstance(name, Expr):`, or after such an assertion."""
        for test in self._class_tests.get((function, name.id), ()):
            statement = self._outline.statement_of(test)
            body = getattr(statement, "body", [statement])
            leaves = isinstance(body[-1], (ast.Assert, ast.Raise, ast.Return, ast.Continue))
            is_negated = isinstance(self._outline.parents[test], ast.UnaryOp)
            is_lasting = leaves and (is_negated or isinstance(statement, ast.Assert))
            last = function if is_lasting else body[-1]
            if statement.lineno <= name.lineno <= (last.end_lineno or 0):
                return True
        return False

    @functools.cached_property
    def _class_tests(self) -> dict[tuple[ast.AST | None, str], list[ast.Call]]:
        tests: dict[tuple[ast.AST | None, str], list[ast.Call]] = defaultdict(list)
        for call in self._outline.calls("isinstance"):
            match call.args:
                case [ast.Name(name), classes] if self._names_sympy(classes):
                    tests[self._function_around(call), name].append(call)
        return tests

    def _remembered(self, function: ast.FunctionDef | None, name: str) -> bool:
        """Of a variable of a function, or else of a member of any object."""
        key = function, name
        if key not in self._known:
            self._known[key] = False  # A cycle adds no lead of its own.
            found = self._variable(function, name) if function else self._member(name)
            self._known[key] = any(found)
        return self._known[key]

    def _member(self, name: str) -> Iterator[bool]:
        yield name in self._sources
        for function in self._functions.get(name, ()):
            yield self._names_sympy(function.returns)
        for attribute in self._outline.attributes(name):
            if type(attribute.ctx) is ast.Store:
                yield self._is_assigned_one(attribute)
        yield from map(self._is_assigned_one, self._fields.get(name, ()))

    @functools.cached_property
    def _fields(self) -> dict[str, list[ast.expr]]:
        """The targets in `name: annotation`."""
        fields: dict[str, list[ast.expr]] = defaultdict(list)
        for statement in self._outline.all(ast.AnnAssign):
            if type(statement.target) is ast.Name:
                fields[statement.target.id].append(statement.target)
        return fields

    def _variable(self, function: ast.FunctionDef, name: str) -> Iterator[bool]:
        parents = self._outline.parents
        for mention in self._outline.mentions(name, function):
            parent = parents[mention]
            if type(mention.ctx) is ast.Store:
                yield self._is_assigned_one(mention)
            elif type(parent) is ast.Attribute and parent.attr in _GROWERS:
                yield any(map(self.has, getattr(parents[parent], "args", ())))
        for parameter in self._parameters.get(name, ()):
            if function.lineno <= parameter.lineno <= (function.end_lineno or 0):
                yield from self._parameter(parameter)

    @functools.cached_property
    def _parameters(self) -> dict[str, list[ast.arg]]:
        parameters: dict[str, list[ast.arg]] = defaultdict(list)
        for parameter in self._outline.all(ast.arg):
            parameters[parameter.arg].append(parameter)
        return parameters

    def _parameter(self, parameter: ast.arg) -> Iterator[bool]:
        parents = self._outline.parents
        function = parents[parents[parameter]]
        if parameter.annotation:
            yield self._names_sympy(parameter.annotation)
        elif isinstance(function, ast.FunctionDef):
            is_bound = type(parents[function]) is ast.ClassDef
            for call in self._outline.calls(function.name):
                yield self.has(argument_for(call, function, parameter.arg, is_bound=is_bound))

    def _is_assigned_one(self, target: ast.AST) -> bool:
        binder = self._outline.parents[target]
        while isinstance(binder, (ast.Tuple, ast.List, ast.Starred)):
            binder = self._outline.parents[binder]
        if not isinstance(binder, _BINDERS):
            return False
        source = binder.iter if isinstance(binder, (ast.For, ast.comprehension)) else binder.value
        return self._names_sympy(getattr(binder, "annotation", None)) or self.has(source)

    def _names_sympy(self, annotation: ast.expr | None) -> bool:
        if type(annotation) is ast.Name:
            return annotation.id in self._classes
        for node in walk(annotation) if annotation else ():
            text = node.value if type(node) is ast.Constant else None
            if isinstance(text, str) and any(name in text for name in self._classes):
                return True
            if last_name(node) in self._classes:
                return True
        return False


def _parts(node: ast.AST | None) -> list[ast.expr]:
    match node:
        case ast.Subscript(inner) | ast.Starred(inner) | ast.UnaryOp(_, inner):
            return [inner]
        case ast.ListComp(inner) | ast.GeneratorExp(inner) | ast.NamedExpr(_, inner):
            return [inner]
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            return [left, right]
        case ast.Tuple(items) | ast.List(items) | ast.BoolOp(_, items):
            return items
    return []


@functools.cache
def _spellings(profile: Profile) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The last names of what gives a sympy value, what hands one on, and what gives a text."""
    facts = (*profile.returns.items(), *profile.attributes.items())
    names = {name for name, type_ in facts if _SYMBOLIC.intersection(map(last_name, walk(type_)))}
    names.update(each.dotted for each in (*profile.replacements, *profile.twins.values()))
    members = {name for name in names if name.startswith("sympy.Expr.")}
    sources, carriers = (
        frozenset(name.rpartition(".")[2] for name in each) for each in (names - members, members)
    )
    texts = {name.rpartition(".")[2] for name, type_ in facts if last_name(type_) == "str"}
    writers = profile.expression_printers.last_names | texts | {"str", "join"}
    return sources, _CARRIERS | ((carriers | profile.carriers.last_names) - sources), writers
