"""A type parameter hides a name inside its own definition, and nowhere else."""

import pytest

HEAD = "import sympy\nT = sympy.Expr\nN = sympy.Symbol('n')\n"
HIDDEN = {
    "annotation": "def f[T](x: T): return x // 2",
    "quoted annotation": "def f[T](x: 'T'): return x // 2",
    "return type": "def f[T]() -> T: ...\nf() // 2",
    "body": "def f[N](): return N // 2",
    "inner function": "def f[T]():\n def g(x: T): return x // 2",
    "method": "class C[T]:\n def f(self, x: T): return x // 2",
    "field": "class C[T]:\n n: T\ndef f(c: C): return c.n // 2",
    "alias": "type A[T] = list[T]\ndef f(x: A): return x[0] // 2",
}
VISIBLE = {
    "later function": "def same[T](x: T): ...\ndef f(x: T): return x // 2",
    "earlier function": "def f(x: T): return x // 2\ndef same[T](x: T): ...",
    "other method": "class C:\n def same[T](self): ...\n def f(self, x: T): return x // 2",
    "outer function": "def f(x: T):\n def same[T](): ...\n return x // 2",
    "beside an alias": "type A[T] = list[T]\ndef f(x: T): return x // 2",
    "default": "def f[N](x=N // 2): ...",
    "decorator": "@cache(N // 2)\ndef f[N](): ...",
}


@pytest.mark.parametrize("code", HIDDEN.values(), ids=HIDDEN)
def test_it_hides_a_global_inside(project, code):
    project.write("mini/a.py", f"{HEAD}{code}\n")
    assert project.found() == []
    project.write("mini/a.py", f"{HEAD}{code.replace('[T]', '[U]', 1).replace('[N]', '[U]')}\n")
    assert len(project.found()) == 1


@pytest.mark.parametrize("code", VISIBLE.values(), ids=VISIBLE)
def test_it_hides_nothing_outside(project, code):
    project.write("mini/a.py", f"{HEAD}{code}\n")
    assert [code for _, _, code in project.found()] == ["SYM101"]


def test_a_new_generic_function_in_another_file_changes_nothing(project):
    project.write("mini/a.py", "from mini.ir import Node\ndef f(x: Node): return x.n // 2\n")
    project.write("mini/ir.py", text := f"{HEAD}class Node:\n n: T\n")
    before = project.found()
    project.write("mini/ir.py", f"{text}def same[T](x: T) -> T: ...\n")
    assert before == project.found() == project.found("--no-cache") == [("mini/a.py", 2, "SYM101")]
