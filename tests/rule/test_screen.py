"""A screen can name any kind of node, and lets through just what it says."""

import ast
from collections import Counter

import libcst as cst
import libcst.matchers as m
import pytest

import harness
from symlint import catalogue
from symlint.rule import Rule, Screen

SAMPLE = """\
import os.path as p
from sympy import floor as down


@decorate(1)
class Tile(Base, metaclass=Meta):
    size: int = 0x10  # a comment

    async def run(self, a, /, *rest, b=2.5, **others) -> None:
        global total
        async with a as (c, d), b:
            await c
        for i in rest[1:2, ::3]:
            total += i / 2 - -i**2 // 3 % 4
            continue
        else:
            del a[0], b.c
        while not a and b and c or d:
            break
        try:
            raise Error("a" "b", f"{a!r:>{b}} c", b"d", 1j, ...) from None
        except (A, B) as error:
            assert a < b <= c != d, a is not b
        finally:
            pass
        if a in b:
            yield [x for x in a if x], {x: y for x, y in a}, {x for x in a}, sum(x for x in a)
        elif n := a[b]:
            yield from (lambda k=1: k if a else b)(*a, **{1: 2, **b}, c={3})
        match a:
            case [1, *_] | (None, "s") | {"k": v} | Tile(v, size=2) as whole if v:
                return down(a) @ b | c
"""
TREE = cst.parse_module(SAMPLE)
CLASSES = [cls for cls in vars(cst).values() if isinstance(cls, type)]
KINDS = [cls for cls in CLASSES if issubclass(cls, cst.CSTNode)]
OPERATORS = (cst.BaseBinaryOp, cst.BaseAugOp, cst.BaseCompOp, cst.BaseBooleanOp, cst.BaseUnaryOp)


@pytest.fixture
def passing(tmp_path, monkeypatch):
    """The code of each node that a screen lets through. Each is also reported."""

    def passing(screen, text=SAMPLE):
        seen = []

        class Visitor(Rule):
            @screen
            def visit(self, node, *_):
                seen.append(node)
                if not isinstance(self.model.site(node), ast.Module):
                    self.report(node, "seen")

        monkeypatch.setattr(catalogue, "visitor", {catalogue.RULES[0]: Visitor}.get)
        harness.check(harness.write_tree(tmp_path, {"a.py": text}))
        return seen

    return passing


def code_of(nodes):
    """Without the brackets and line ends around it, which a fragment does not share."""
    return [
        TREE.code_for_node(node.with_changes(lpar=(), rpar=()) if hasattr(node, "lpar") else node)
        for node in nodes
    ]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_any_kind_of_node_can_be_named(passing, kind):
    seen = passing(Screen(kind))
    present = m.findall(TREE, m.MatchIfTrue(lambda node: isinstance(node, kind)))
    assert bool(seen) == bool(present)
    assert issubclass(kind, OPERATORS) or all(isinstance(node, kind) for node in seen)


@pytest.mark.parametrize(
    "kind", [cst.If, cst.Subscript, cst.Call, cst.Lambda, cst.Arg, cst.Comment, cst.Decorator]
)
def test_each_node_of_a_kind_is_seen_once(passing, kind):
    present = m.findall(TREE, m.MatchIfTrue(lambda node: isinstance(node, kind)))
    assert Counter(map(type, passing(Screen(kind)))) == {kind: len(present)}


def test_an_operator_stands_for_its_operation_and_nodes_come_in_source_order(passing):
    seen = passing(Screen(cst.Divide, cst.LessThan, cst.Not), "a < b < c; not d; e / f; g // h")
    assert code_of(seen) == ["a < b < c", "not d", "e / f"]


def test_names_go_by_spelling_or_by_origin(passing):
    text = "import math\nfrom sympy import floor as down\ndown(a); math.floor(b); other(c)"
    assert code_of(passing(Screen(cst.Call, names=["floor"]), text)) == ["down(a)", "math.floor(b)"]
    assert code_of(passing(Screen(cst.Call, names=["sympy.floor"]), text)) == ["down(a)"]


def test_words_pass_over_a_whole_file(passing):
    assert code_of(passing(Screen(cst.Call, words=["sympy"]), "f(a)  # sympy")) == ["f(a)"]
    assert passing(Screen(cst.Call, words=["sympy"]), "f(a)") == []


def test_where_is_the_rest_of_the_condition(passing):
    screen = Screen(cst.Call, where=lambda model, call: call.args)
    assert code_of(passing(screen, "f(); g(a)")) == ["g(a)"]
