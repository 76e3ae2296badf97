"""`--fix` removes a comment only after a complete check, and leaves a misspelt one alone."""

import pytest

from command_line import BUGGY, HEADER

ALL_FIXES = ("--fix", "--unsafe-fixes")
NODE = "import sympy\n\n\nclass Node:\n    n: sympy.Expr\n"
COMMENT = "  # symlint: ignore[SYM101] for the solver"
USER = f"from mini.ir import Node\n\n\ndef f(x: Node):\n    return x.n // 2{COMMENT}\n"
THROUGH_MODULE = USER.replace("mini.ir import Node", "mini import ir").replace(": N", ": ir.N")


@pytest.mark.parametrize("user", [USER, THROUGH_MODULE, USER.replace("mini.ir", ".ir")])
@pytest.mark.parametrize(
    "files",
    [
        {"ir.py": NODE + "def unfinished(\n"},
        {"ir.py": NODE.encode() + b"'\xff'\n"},
        {"ir.py": ""},
        {},
        {"ir.pyi": NODE},
        {"ir/other.py": ""},
        {"ir.py": "from .nodes import Node"},
        {"ir.py": "from .nodes import *"},
        {"ir.py": "from .nodes import *", "nodes.py": "<<<<<<< ours"},
        {"ir.py": "from .base import Base\nclass Node(Base): ...", "base.py": "def ("},
    ],
)
def test_a_comment_is_not_judged_while_an_import_is_broken(project, user, files):
    project.write("mini/a.py", user)
    for name, text in files.items():
        project.write(f"mini/{name}", text)
    for _ in ("cold", "cached"):
        assert project.found(*ALL_FIXES, "mini/a.py") == []
    assert project.read("mini/a.py") == user


def test_a_line_that_ends_a_backslash_stays_without_its_comment(project):
    text = f"{HEADER}    return 3 \\\n    # symlint: ignore[SYM101]\n    -4\n"
    project.write("mini/a.py", text)
    assert project.found("--fix", "mini/a.py") == []
    assert project.read("mini/a.py") == text.replace("    # symlint: ignore[SYM101]", "")


def test_a_comment_whose_removal_would_change_the_encoding_has_no_fix(project):
    project.write("mini/a.py", b"# symlint: ignore[SYM101] coding: latin-1\nname = '\xe9'\n")
    [finding] = project.findings("mini/a.py")
    assert finding["fix"] is None
    assert finding["notes"][-1].startswith("no fix: the new text would not read back")


def test_it_is_judged_once_the_import_is_mended(project):
    project.write("mini/a.py", USER)
    project.write("mini/unrelated.py", "def (")
    for text, after in [("def (", USER), (NODE, USER), ("class Node:\n    n: int", None)]:
        project.write("mini/ir.py", text)
        assert project.found("--fix", "mini/a.py") == []
        assert project.read("mini/a.py") == (after or USER.replace(COMMENT, ""))


@pytest.mark.parametrize(("reason", "stays"), [(" since the size", True), ("", False)])
def test_a_reason_that_may_go_on_in_the_next_line_is_not_cut_in_half(project, reason, stays):
    project.write("mini/a.py", f"# symlint: ignore[SYM101]{reason}\n# is known\nn = 1\n")
    project.found("--fix", "mini/a.py")
    assert ("symlint:" in project.read("mini/a.py")) == stays


def test_a_package_off_the_search_path_leaves_the_comment_to_the_user(project):
    text = USER.replace("mini.ir", "nodes")
    project.write("mini/a.py", text)
    project.write("elsewhere/nodes.py", NODE)
    assert project.found("--search-path=elsewhere", "mini") == []
    (finding,) = project.findings(*ALL_FIXES, "mini")
    assert finding["notes"] == ["no fix: it may be needed once `nodes` can be read"]
    assert project.read("mini/a.py") == text


def test_a_run_without_the_projects_profile_leaves_the_comment(project):
    project.write("symlint.toml", '[profile.returns]\n"*.width" = "size"')
    text = "def f(x):\n    return 1 if x.width() > 2 else 0  # symlint: ignore[SYM104]\n"
    project.write("mini/a.py", text)
    assert project.found("--select=ALL") == []
    assert project.found("--select=ALL", "--isolated", "--fix") == [("mini/a.py", 2, "SYM901")]
    assert project.read("mini/a.py") == text


@pytest.mark.parametrize("dots", [".", ".."])
def test_text_without_a_name_has_no_relative_imports(project, dots):
    text = USER.replace("mini.", dots)
    assert project.run("--fix", "-", stdin=text.encode()).out == text


def test_missing_headers_leave_the_comment(project):
    project.write("symlint.toml", '[profile.emitted-headers]\nrt = ["include"]')
    text = 'CALL = "rt::absent(x)"  # symlint: ignore[SYM305]\n'
    project.write("mini/a.py", text)
    assert project.found("--select=SYM305,SYM901", "--fix") == []
    assert project.read("mini/a.py") == text
    project.write("include/rt.h", "namespace rt { int absent(int x); }")
    assert project.found("--select=SYM305,SYM901") == [("mini/a.py", 1, "SYM901")]


def test_a_comment_for_a_rule_that_gave_way_to_another_stays(project):
    test = "    if size % 8 == 0:  # symlint: ignore[SYM102]\n        return 1\n"
    project.write("mini/a.py", HEADER + test)
    assert project.found() == [("mini/a.py", 7, "SYM103")]
    project.run(*ALL_FIXES)
    assert project.read("mini/a.py") == HEADER + test


@pytest.mark.parametrize(
    "comment",
    [
        "symlint: ignore[raw_floordv] for the solver",
        "symlint: ignore[SYM1O1]",
        "symlint: ignore[SYM1]",
        "symlint: ignore[SYM102, SYM110]",
        "symlint: ignore[SYM102]",
        "symlint: ignore",
        "symlint: ignore SYM101",
        "symlint: ignore[SYM101",
        "symlint: ignore(SYM101)",
        "symlint: ingore[SYM101]",
        "symlint: ignore-next-line[SYM101]",
        "symlint: disable=SYM101",
        "symlint: noqa",
        "symlint ignore[SYM101]",
        "symlint : ignore[SYM101]",
        "Symlint: Ignore[SYM101]",
        "simlint: ignore[raw-floordiv]",
        "noqa: E501, SYM101",
    ],
)
@pytest.mark.parametrize(
    "place", ["    return size // 2  # {}\n", "    # {}\n    return size // 2\n"]
)
def test_a_misspelt_comment_is_reported_and_it_and_its_code_stay(project, comment, place):
    text = HEADER + place.format(comment)
    project.write("mini/a.py", text)
    findings = project.findings(*ALL_FIXES)
    assert sorted((f["code"], f["fix"]) for f in findings) == [("SYM101", None), ("SYM901", None)]
    (finding,) = project.findings(*ALL_FIXES, "--select=SYM101")
    assert "on line 7 may be meant to keep this code" in finding["notes"][-1]
    assert project.read("mini/a.py") == text


def test_a_comment_cut_off_by_a_blank_line_stays_with_its_code(project):
    text = HEADER + "    # symlint: ignore[SYM101]\n\n    return size // 2\n"
    project.write("mini/a.py", text)
    assert [code for _, _, code in project.found(*ALL_FIXES)] == ["SYM901", "SYM101"]
    assert project.read("mini/a.py") == text


@pytest.mark.parametrize(
    "comment",
    [
        "noqa: E501",
        "type: ignore[operator]",
        "symlint: this is fine",
        "symlint ignores nothing here",
        "see SYM101",
        "`noqa: SYM101` would not work",
    ],
)
def test_other_comments_hold_back_no_fix(project, comment):
    project.write("mini/a.py", f"{BUGGY.rstrip()}  # {comment}\n")
    assert project.found(*ALL_FIXES) == []
    assert project.read("mini/a.py").endswith(f"FloorDiv(size, 2)  # {comment}\n")


def test_a_misspelt_comment_holds_back_its_own_statement_alone(project):
    kept = "    print(size // 3)  # symlint: ignore[SYM101, SYM999]\n"
    project.write("mini/a.py", f"{HEADER}{kept}    return size // 2\n")
    assert project.found(*ALL_FIXES) == [("mini/a.py", 7, "SYM901")]
    assert project.read("mini/a.py") == f"{HEADER}{kept}    return FloorDiv(size, 2)\n"


@pytest.mark.parametrize("comment", ["symlint: ignore[SYM101", "symlint: ignore[SYM999]"])
def test_add_ignore_leaves_a_misspelt_comment_as_it_is(project, comment):
    line = f"    return size // 2  # {comment}\n"
    project.write("mini/a.py", HEADER + line)
    project.run("--add-ignore")
    assert project.read("mini/a.py") == f"{HEADER}    # symlint: ignore[SYM101]\n{line}"


@pytest.mark.parametrize("comment", ["SYM101", "raw_floordv"])
@pytest.mark.parametrize(
    "text",
    [
        "import sympy\n#!\nA = sympy.Symbol('a') // 3\nB = sympy.Symbol('b') // 2\n",
        "#!\nimport sympy; A = sympy.Symbol('a') // 3\nB = sympy.Symbol('b') // 2\n",
        "def f():\n    import sympy\n    #!\n    print(sympy.Symbol('a') // 3)\n"
        "    return sympy.Symbol('b') // 2\n",
        "def f(n: 'sympy.Expr'):\n    #!\n    print(n // 3)\n    return n // 2\n"
        "if TYPE_CHECKING:\n    import sympy\n",
        "import sympy\ndef f(n: sympy.Expr):\n    #!\n    a = n // 3\n    return a - n // 2\n",
    ],
)
def test_another_fix_neither_parts_a_comment_from_its_code_nor_rewrites_it(project, text, comment):
    project.write("mini/a.py", text.replace("#!", f"# symlint: ignore[{comment}]"))
    project.run(*ALL_FIXES)
    assert "// 3" in project.read("mini/a.py").partition(f"[{comment}]\n")[2].partition("\n")[0]
