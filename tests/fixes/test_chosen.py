"""`symlint.fix(only=findings)` applies the fixes of those findings and no others."""

import itertools

import pytest

import symlint
from command_line import BUGGY, FIXED, HEADER, UNSAFE
from symlint.fixes import applier

SUBSETS = list(itertools.product([False, True], repeat=3))


def fixed(path, wanted, **options):
    findings = symlint.check(path).findings
    only = [finding for finding, is_wanted in zip(findings, wanted, strict=True) if is_wanted]
    result = symlint.fix(path, only=only, **options)
    assert not result.failures
    assert sum(change.fixed for change in result.changes) == len(only)
    assert len(result.findings) == len(findings) - len(only)
    return result.changes[0].after.decode() if only else path.read_bytes().decode()


def divided(dividend, divisor, is_fixed):
    return f"FloorDiv({dividend}, {divisor})" if is_fixed else f"{dividend} // {divisor}"


@pytest.mark.parametrize("wanted", SUBSETS)
def test_any_of_several_that_look_alike(project, wanted):
    def text(which):
        return f"{HEADER}    return {', '.join(divided('size', 2, each) for each in which)}\n"

    assert fixed(project.write("mini/a.py", text([False] * 3)), wanted) == text(wanted)


@pytest.mark.parametrize("wanted", SUBSETS)
def test_any_of_several_nested_ones(project, wanted):
    def text(inner, middle, outer):
        code = divided(divided(divided("size", 2, inner), 3, middle), 4, outer)
        return f"{HEADER}    return {code}\n"

    path = project.write("mini/a.py", text(False, False, False))
    findings = symlint.check(path).findings
    by_length = sorted(findings, key=lambda finding: finding.span.end_column)
    assert fixed(path, [wanted[by_length.index(each)] for each in findings]) == text(*wanted)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_choice_follows_its_code_as_the_text_moves(project, newline, monkeypatch):
    """One fix is made in each round, so the others wait while an import and a call move them."""
    compatible = applier._compatible
    monkeypatch.setattr(applier, "_compatible", lambda findings: compatible(findings[:1]))
    body = "def f(size: sympy.Expr):\n    yield {}, size // 2, {}\n    yield size // 2, {}\n"
    text = "import sympy\n\n\n" + body.format(*["size // 2"] * 3)
    path = project.write("mini/a.py", text.replace("\n", newline))
    after = fixed(path, [True, False, True, False, True]).replace(newline, "\n")
    assert "from mini.ops import FloorDiv\n" in after
    assert after.endswith(body.format(*["FloorDiv(size, 2)"] * 3))


@pytest.mark.parametrize("wanted", SUBSETS)
def test_a_fix_of_two_rounds_is_carried_through(project, wanted):
    """The first round splits the check, and the second mends the `all` that this lays bare."""
    header = (
        "import torch\nfrom torch.fx.experimental.symbolic_shapes import expect_true\n\n\n"
        '@torch.library.register_fake("demo::f")\ndef f(a, b):\n'
    )
    before = "    torch._check(all(n > 0 for n in a.shape) and all(n > 0 for n in b.shape))\n"
    after = "".join(f"    torch._check(all(expect_true(n > 0) for n in {t}.shape))\n" for t in "ab")
    path = project.write("ops.py", header + before * 3)
    options = {"isolated": True, "select": ["SYM501"]}
    only = itertools.compress(symlint.check(path, **options).findings, wanted)
    changes = symlint.fix(path, only=only, unsafe=True, **options).changes
    text = changes[0].after.decode() if changes else path.read_text()
    assert text == header + "".join(after if each else before for each in wanted)


def test_other_files_are_left_alone(project):
    _, second = project.write("mini/a.py"), project.write("mini/b.py")
    result = symlint.fix("mini", only=iter(symlint.check("mini").findings[1:]))
    assert [(change.path, change.after.decode()) for change in result.changes] == [(second, FIXED)]


def test_an_unsafe_fix_still_needs_unsafe(project):
    path = project.write("mini/a.py", UNSAFE)
    findings = symlint.check(path).findings
    result = symlint.fix(path, only=findings)
    assert (result.changes, result.findings) == ((), findings)
    assert "return FloorDiv(size, 2)" in fixed(path, [True], unsafe=True)


@pytest.mark.parametrize("text", [f"\n{BUGGY}", FIXED, BUGGY.replace("// 2", "// 3")])
def test_a_stale_finding_is_refused(project, text):
    findings = symlint.check(project.write("mini/a.py")).findings
    with pytest.raises(symlint.SymlintError, match=r"a\.py:7 has no such SYM101 finding"):
        symlint.fix(project.write("mini/a.py", text), only=findings)
