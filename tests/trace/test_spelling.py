from types import SimpleNamespace

import pytest
import sympy

from runtime_check.trace.knowledge import Knowledge
from runtime_check.trace.spelling import Spelling, input_name

A, B = sympy.symbols("s0 s1", integer=True, positive=True)
FloorDiv, Mod, Max, Other = map(sympy.Function, ("FloorDiv", "Mod", "Max", "Other"))


def spelling():
    sources = {A: ["L['___stack0'].size()[0]", "L['a']"], B: ["L['b']"]}
    named = {symbol: [SimpleNamespace(name=n) for n in names] for symbol, names in sources.items()}
    return Spelling(Knowledge(SimpleNamespace(var_to_sources=named)))


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("L['q'].size()[2]", "q.size(2)"),
        ("G['table'].stride()[0]", "table.stride(0)"),
        ("L['größe'].storage_offset()", "größe.storage_offset()"),
        ("L['batch']['ids'][0].size()[1]", "batch['ids'][0].size(1)"),
        ("L['self']._modules['at']._modules['0']._buffers['m'].size()[1]", "self.at[0].m.size(1)"),
        ("L['___stack0'].size()[0]", None),
        ("__meta_utils_unknown_tensor0.size()[0]", None),
        ("list(dict.keys(L['d']))[0]", None),
    ],
)
def test_an_input_is_named_as_in_the_function(source, name):
    assert input_name(source) == name


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (2 * FloorDiv(A + 1, 2 * B), "2 * ((a + 1) // (2 * b))"),
        (sympy.Eq(Mod(A * B, 16), 0), "a * b % 16 == 0"),
        (A - B * (A - 1) - 3, "a - b * (a - 1) - 3"),
        (sympy.Gt(4, (A - B) ** 2), "(a - b) ** 2 < 4"),
        (Max(1, A, B), "torch.sym_max(torch.sym_max(1, a), b)"),
    ],
)
def test_an_expression_is_spelt_as_python(expression, text):
    spelt = spelling()
    assert (spelt.of(expression), spelt.is_runnable) == (text, True)


@pytest.mark.parametrize("expression", [Other(A), A / 2, A + sympy.Symbol("x0")])
def test_what_a_user_cannot_write_is_not_runnable(expression):
    spelt = spelling()
    spelt.of(expression)
    assert not spelt.is_runnable
