"""A fix calls the strongest sound prover that the sources being read have, and no other name."""

import textwrap

import pytest

import harness

USE = """
    from torch._inductor.virtualized import V

    def is_even(node):
        return V.graph.sizevars and node.get_numel() % 2 == 0
"""
FUNCTIONS = "class FloorDiv: ...\nclass Mod: ...\n"
PROVER = "def statically_known_true(self, claim): return self.ask(claim)\n"
MULTIPLES = (
    "def statically_known_multiple_of(self, a, b): return self.statically_known_true(Eq({}, 0))\n"
)


def release(folder, methods, functions=FUNCTIONS, use=USE):
    """The paths of a user of a made-up torch, and of its allocator."""
    imports = "from sympy import Eq, Expr\nfrom torch.utils._sympy.functions import Mod\n"
    allocator = f"{imports}class SizeVarAllocator:\n{textwrap.indent(methods, '    ')}"
    packages = ("torch", "torch/_inductor", "torch/utils", "torch/utils/_sympy")
    files = {
        "torch/_inductor/user.py": use,
        "torch/_inductor/sizevars.py": allocator,
        "torch/_inductor/virtualized.py": "V = make()",
        "torch/utils/_sympy/functions.py": functions,
    }
    return harness.write_tree(folder, files | {f"{name}/__init__.py": "" for name in packages})[:2]


def only_finding(path, codes=harness.CORE_CODES):
    [finding] = harness.check([path], harness.analysis(codes)).findings
    return finding


@pytest.mark.parametrize(
    ("methods", "called"),
    [
        (PROVER, "statically_known_true"),
        ("def is_expr_static_and_true(self, claim): ...", "is_expr_static_and_true"),
        (PROVER + MULTIPLES.format("Mod(a, b)"), "statically_known_multiple_of"),
        (PROVER + MULTIPLES.format("a % b"), "statically_known_true"),
    ],
)
def test_the_prover_is_chosen_by_the_sources(tmp_path, methods, called):
    user, _ = release(tmp_path, methods)
    assert only_finding(user).help.startswith(
        f"write `(node.get_numel() % 2 == 0 or V.graph.sizevars.{called}("
    )


@pytest.mark.parametrize(
    ("size", "called"),
    [
        ("node.get_numel() * 3", "statically_known_multiple_of"),
        ("node.get_numel() * (count // 2)", "statically_known_multiple_of"),
        ("node.get_numel() // 3", "statically_known_true"),
        ("packed(node)", "statically_known_true"),
    ],
)
def test_the_factors_of_sympys_own_quotient_are_not_asked_about(tmp_path, size, called):
    use = f"""
        from torch._inductor.virtualized import V

        def packed(node):
            return node.get_numel() // 2

        def is_even(node):
            count = len(node.get_size())
            size = {size}
            return V.graph.sizevars and size % 2 == 0
    """
    user, _ = release(tmp_path, PROVER + MULTIPLES.format("Mod(a, b)"), use=use)
    assert f"sizevars.{called}(" in only_finding(user, {"SYM103"}).help


@pytest.mark.parametrize(
    ("methods", "functions", "absent"),
    [("def other(self): ...", FUNCTIONS, "statically_known_true"), (PROVER, "", "functions.Mod")],
)
def test_no_fix_writes_an_absent_name(tmp_path, methods, functions, absent):
    finding = only_finding(release(tmp_path, methods, functions)[0])
    assert (finding.fix, finding.help) == (None, "")
    assert finding.notes[-1].endswith(f"{absent}`")


@pytest.mark.parametrize(("functions", "count"), [(FUNCTIONS, 0), ("class Max: ...", 1)])
def test_a_class_is_foreign_only_where_its_twin_exists(tmp_path, functions, count):
    use = "import sympy\ndef f(node): return sympy.Max(node.get_numel(), 1)"
    user, _ = release(tmp_path, PROVER, functions, use)
    assert len(harness.check([user], harness.analysis({"SYM105"})).findings) == count


def test_the_provers_own_class_uses_self(tmp_path):
    _, allocator = release(tmp_path, PROVER + "def is_even(self, n: Expr): return n % 2 == 0")
    assert only_finding(allocator).help.startswith(
        "write `n % 2 == 0 or self.statically_known_true("
    )


def test_the_prover_is_not_made_to_call_itself(tmp_path):
    _, allocator = release(tmp_path, PROVER + "def ask(self, n: Expr): return n % 2 == 0")
    assert "would call itself" in only_finding(allocator).notes[-1]
