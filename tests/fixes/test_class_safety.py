"""A mended class test is safe only where it leads straight to a `return` of what passed."""

import pytest

import harness

CLASSES = """
class Caller:
    label = ""
    def __init__(self): self.cost = 1
    def run(self): raise NotImplementedError
    def name(self): raise NotImplementedError
class Choice:
    def bind(self): return Extern()
"""
EXTERN = """
class Extern(Caller):
    late: int
    def load(self): self.kernel = 1
    def run(self): return 1
    @property
    def size(self): return self.kernel
"""
SAFE, RUNS, CALLERS = "safe", "has never run", "callers what they have never had"
FIRST = "for c in cs:; \tif isinstance(c, Choice): return c; "
FILTER = "xs = [c for c in cs if isinstance(c, Choice)]; "


def reason(folder, body, user="", classes=CLASSES + EXTERN):
    lines = "".join(f"    {line}\n" for line in body.replace("\t", "    ").split("; "))
    code = f"{classes}\ndef pick(one: Caller, cs: list[Caller]):\n{lines}{user}\n"
    [finding] = harness.check(harness.write_tree(folder, {"a.py": code})).findings
    return finding.fix.reason or SAFE


@pytest.mark.parametrize(
    ("branch", "expected"),
    [
        ("return one", SAFE),
        ("return None", SAFE),
        ("return one.label", SAFE),
        ("return one.cost", SAFE),
        ("return one.late", "no such `late`"),
        ("return one.kernel", "no such `kernel`"),
        ("return one.size", "no such `size`"),
        ("return one.name()", RUNS),
        ("return one.label.upper()", RUNS),
        ("return len(one)", RUNS),
        ("one.label = 1", RUNS),
        ("pass", RUNS),
    ],
)
def test_the_branch_only_returns(tmp_path, branch, expected):
    found = reason(tmp_path, f"if isinstance(one, Choice): {branch}")
    assert found == SAFE if expected == SAFE else expected in found


@pytest.mark.parametrize(
    ("body", "user", "expected"),
    [
        ("return [c.label for c in cs if isinstance(c, Choice)]", "", SAFE),
        ("for c in cs:; \tif isinstance(c, Choice): continue; \tprint(c)", "", RUNS),
        ("return None if isinstance(one, Choice) else ''", "pick(0, []).upper()", CALLERS),
        (FIRST + "return cs[0]", "pick(0, []).run()", SAFE),
        (FIRST + "return min(cs)", "print(pick(0, []).cost)", SAFE),
        (FILTER + "if len(xs) > 0: return xs[0]; return cs[0]", "pick(0, []).run()", SAFE),
        (FILTER + "if xs: return xs[1]; return cs[0]", "pick(0, []).run()", RUNS),
        (FIRST + "return None", "pick(0, []).run()", CALLERS),
        (FIRST + "cs.clear(); return cs[0]", "pick(0, []).run()", CALLERS),
        (FIRST + "return cs[0]", "pick(0, []).name()", "may not take `Extern`"),
        (FIRST + "return cs[0]", "len(pick(0, []))", "may not take `Extern`"),
        (FIRST + "return cs[0]", "pick(0, [Choice()]).run()", "may pass a `Choice`"),
    ],
)
def test_callers_get_only_what_they_could_get_before(tmp_path, body, user, expected):
    found = reason(tmp_path, body, user)
    assert found == SAFE if expected == SAFE else expected in found


def test_the_class_is_defined_before_the_test(tmp_path):
    assert "may not be defined" in reason(tmp_path, FIRST + "return cs[0]", EXTERN, CLASSES)


@pytest.mark.parametrize(
    ("member", "expected"), [("label", "no such `label`"), ("cost", "no such `cost`")]
)
def test_a_subclass_may_lack_what_its_base_sets(tmp_path, member, expected):
    classes = CLASSES + EXTERN + "class Bare(Extern):\n    def __init__(self): pass\n"
    found = reason(tmp_path, f"if isinstance(one, Choice): return one.{member}", classes=classes)
    assert expected in found


@pytest.mark.parametrize(
    "member",
    [
        "if FAST: level = 1",
        "if FAST:\n        def __init__(self): self.level = 1",
        "@maybe\n    def __init__(self): self.level = 1",
        "def __init__(self): self.level = 1\n    def __setattr__(self, name, value): pass",
    ],
)
def test_a_member_may_be_set_only_sometimes(tmp_path, member):
    body, classes = "if isinstance(one, Choice): return one.level", f"{CLASSES}{EXTERN}    {member}"
    assert "no such `level`" in reason(tmp_path, body, classes=classes)


def test_a_method_may_be_defined_only_sometimes(tmp_path):
    classes = f"{CLASSES}{EXTERN}    if FAST:\n        def name(self): return ''"
    found = reason(tmp_path, FIRST + "return cs[0]", "pick(0, []).name()", classes)
    assert "may not take `Extern`" in found
