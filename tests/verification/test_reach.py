import pytest
import sympy

from runtime_check.worker import reach

SOURCE = b'''\
"""A docstring."""
from __future__ import annotations

def halve(size, step):
    """Kept."""
    if size == 1:
        return 1
    return divide(size + 1, step) + divide(step, 2)

def divide(a, b):
    return a / b
'''


@pytest.fixture
def reached(monkeypatch):
    monkeypatch.setattr(reach, "REACHED", {})

    def reached(sites, *arguments):
        names = {"__symlint_ran__": reach._ran, "__symlint_saw__": reach._saw}
        sites = [reach.Site(number, *site) for number, site in enumerate(sites)]
        exec(reach.instrumented(SOURCE, "a.py", sites), names)
        assert (names["__doc__"], names["halve"].__doc__) == ("A docstring.", "Kept.")
        if arguments:
            plain = {}
            exec(SOURCE, plain)
            assert names["halve"](*arguments) == plain["halve"](*arguments)
        return reach.REACHED

    return reached


def test_only_lines_that_run_are_reached(reached):
    assert reached([(6, 6, []), (7, 7, []), (8, 8, [])], 1, 2) == {0: False, 1: False}


def test_a_function_is_not_reached_by_being_defined(reached):
    assert reached([(1, 2, []), (4, 5, [])]) == {}


@pytest.mark.parametrize(("size", "is_symbolic"), [(sympy.Symbol("s"), True), (sympy.S(8), False)])
def test_two_operators_of_a_line_each_say_whether_they_saw_a_symbol(reached, size, is_symbolic):
    sites = [(8, 8, ["size", "step"]), (8, 8, ["step"])]
    assert reached(sites, size, 4) == {0: is_symbolic, 1: False}
