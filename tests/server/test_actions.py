import pytest

from command_line import BUGGY, FIXED, HEADER, UNSAFE
from editor import Editor

BARE = BUGGY.replace("from mini.ops import FloorDiv\n", "")


def titles(actions):
    return [action["title"] for action in actions]


def test_a_safe_fix_is_applied_alone_and_the_finding_goes(project, editor):
    second = "\n\ndef third(size: sympy.Expr):\n    return size // 3\n"
    editor.check(path := project.write("mini/a.py", ""), BUGGY + second)
    fix, ignore, everything = editor.actions(path, 6)
    assert titles([fix, ignore]) == [
        "SYM101: write `FloorDiv(size, 2)`",
        "SYM101: add an ignore comment",
    ]
    assert (fix["isPreferred"], fix["diagnostics"][0]["code"]) == (True, "SYM101")
    assert editor.edited(path, fix) == FIXED + second
    assert editor.actions(path, 0) == [everything]
    assert len(editor.actions(path, 10)) == 3  # Trying the fix has left nothing behind.
    assert len(editor.check(path, FIXED + second)) == 1


def test_an_unsafe_fix_gives_its_reason_and_is_no_part_of_all(project, editor):
    text = UNSAFE + "\n\ndef third(size: sympy.Expr):\n    return size // 3\n"
    editor.check(path := project.write("mini/a.py", text), text)
    fix, _ = editor.actions(path, 6, only=["quickfix"])
    assert fix["title"].endswith(f" (unsafe: {project.findings()[0]['fix']['reason']})")
    assert "isPreferred" not in fix
    assert editor.edited(path, fix) == text.replace("size // 2", "FloorDiv(size, 2)")
    for kind in ("source", "source.fixAll", "source.fixAll.symlint"):
        (everything,) = editor.actions(path, 6, only=[kind])
    assert editor.edited(path, everything) == text.replace("size // 3", "FloorDiv(size, 3)")
    assert editor.actions(path, 6, only=["source.fix"]) == []


def test_quotients_that_meet_are_fixed_together(project, editor):
    text = HEADER + "    start = size // 2\n    stop = (size + 8) // 2\n    return stop - start\n"
    editor.check(path := project.write("mini/a.py", text), text)
    assert "//" not in editor.edited(path, editor.actions(path, 6)[0])


def test_an_ignore_comment_covers_every_call_that_the_finding_stands_for(project, editor):
    text = (
        "def up(a: int): return a // 8\n" + HEADER + "    yield up(size)\n    yield up(size + 1)\n"
    )
    (found,) = editor.check(path := project.write("mini/a.py", text), text)
    assert (
        editor.covered(path, found["relatedInformation"][-1]["location"]["range"]) == "up(size + 1)"
    )
    (ignore,) = (action for action in editor.actions(path, 7) if "ignore" in action["title"])
    commented = editor.edited(path, ignore)
    project.run("--add-ignore")
    assert commented == project.read("mini/a.py")
    assert editor.check(path, commented) == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (BARE.replace("\n", "\r\n"), "utf-8"),
        (BARE.replace("\n", "\r"), "utf-8"),
        ("\ufeff" + BARE.rstrip(), "utf-8"),
        ("\ufeffimport sympy; x = sympy.Symbol('n') // 2", "utf-8"),
        ("# \u2028 \x85 \x1c\n\f\n" + BARE.replace("    ", "\t"), "utf-8"),
        ("# coding: latin-1\n" + BARE.replace("return", "return 'é',"), "latin-1"),
    ],
    ids=["crlf", "cr", "bom", "first line", "other breaks", "latin-1"],
)
def test_any_text_is_fixed_as_the_command_line_fixes_it(project, editor, text, encoding):
    path = project.write("mini/a.py", text.encode(encoding))
    (found,) = editor.check(path, text)
    assert editor.covered(path, found["range"]) in ("size // 2", "sympy.Symbol('n') // 2")
    fixed = editor.edited(path, editor.actions(path, found["range"]["start"]["line"])[0])
    assert project.run("--fix", "--unsafe-fixes").status == 0
    assert fixed.encode(encoding) == path.read_bytes()


def test_an_action_on_text_that_has_changed_is_refused(project, editor):
    editor.check(path := project.write("mini/a.py"), BUGGY)
    fix = editor.actions(path, 6)[0]
    editor.type(path, "\n" + BUGGY)
    assert editor.request("codeAction/resolve", **fix)["error"]["code"] == -32801
    fix = editor.actions(path, 7)[0]
    project.write("symlint.toml", project.read("symlint.toml") + "safe-fixes = false")
    assert editor.request("codeAction/resolve", **fix)["error"]["code"] == -32801
    assert editor.request("codeAction/resolve", title="x", data=3)["error"]["code"] == -32602


@pytest.mark.parametrize(
    ("offered", "chosen", "start"),
    [(None, "utf-16", 17), (["utf-8", "utf-16"], "utf-8", 19), (["x", "utf-32"], "utf-32", 16)],
)
def test_a_character_outside_the_basic_plane_and_a_plain_client(project, offered, chosen, start):
    text = BUGGY.replace("return", "return '🙂',").rstrip() + "  # 🙂"
    with Editor(project.root) as editor:
        assert editor.initialize({}, offered).encoding == chosen
        (found,) = editor.check(path := project.write("mini/a.py"), text)
        assert found["range"]["start"] == {"line": 6, "character": start}
        assert editor.covered(path, found["range"]) == "size // 2"
        fix, *_ = actions = editor.actions(path, 6)
        assert all("changes" in action["edit"] for action in actions)
        assert editor.edited(path, fix) == text.replace("size // 2", "FloorDiv(size, 2)")
