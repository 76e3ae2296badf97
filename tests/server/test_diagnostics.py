import random
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

from command_line import BUGGY, FIXED, HEADER
from editor import summaries_of_json
from mutations import Mutations

NODE = "import sympy\n\n\nclass Node:\n    size: sympy.Expr\n"
USER = "from mini.ir import Node\n\n\ndef half(node: Node):\n    return node.size // 2\n"


def places(diagnostics):
    return [(each["code"], each["range"]["start"]["line"]) for each in diagnostics]


def is_empty(diagnostics):
    return not diagnostics


def test_open_change_save_and_close(project, editor):
    path = project.write("mini/a é.py", FIXED)
    assert places(editor.check(path, BUGGY)) == [("SYM101", 6)]
    assert places(editor.check(path, "\n" + BUGGY)) == [("SYM101", 7)]
    editor.notify("textDocument/didSave", textDocument={"uri": path.as_uri()})
    assert places(editor.published(path)) == [("SYM101", 7)]
    editor.close(path)
    editor.wait(lambda message: message.get("params") == {"uri": path.as_uri(), "diagnostics": []})
    assert project.read("mini/a é.py") == FIXED
    assert not (project.root / ".symlint_cache").exists()


def test_a_finding_links_to_its_rule_and_to_the_source_of_the_value(project, editor):
    text = HEADER + '    rows = sympy.Symbol( "rows" ) ; other = sympy\n    return rows // 2\n'
    (found,) = editor.check(path := project.root / "mini/unsaved.py", text)
    assert (found["source"], editor.covered(path, found["range"])) == ("symlint", "rows // 2")
    page = Path(unquote(urlparse(found["codeDescription"]["href"]).path)).read_text("utf-8")
    assert project.run("--explain=SYM101").out.split("\n\n", 2)[2].strip() in page
    (related,) = found["relatedInformation"]
    assert related["location"]["uri"] == path.as_uri()
    assert editor.covered(path, related["location"]["range"]) == 'sympy.Symbol( "rows" )'


def test_a_file_follows_the_unsaved_and_the_saved_text_of_its_import(project, editor):
    ir, user = project.write("mini/ir.py", NODE), project.write("mini/user.py", USER)
    assert len(editor.check(user, USER)) == 1
    editor.type(ir, NODE.replace("sympy.Expr", "int"))
    editor.published(user, is_empty)
    editor.close(ir)
    editor.published(user, bool)
    ir.unlink()
    editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": ir.as_uri(), "type": 3}])
    editor.published(user, is_empty)
    project.write("mini/ir.py", NODE)  # This time the editor says nothing.
    editor.published(user, bool)


def test_settings_and_baselines_count_and_bad_ones_are_said_once(project, editor):
    def configure(settings, is_it):
        project.configure(settings)
        editor.notify("workspace/didChangeWatchedFiles", changes=[])
        editor.published(path, is_it)

    path = project.write("mini/a.py")
    editor.type(project.write("mini/b.py"), BUGGY)
    assert len(editor.check(path, BUGGY)) == 1
    configure('ignore = ["SYM101"]', is_empty)
    configure("", bool)
    configure("selct = []", is_empty)
    assert editor.check(path, BUGGY + "\n") == []
    (message,) = editor.messages()
    assert "unknown key `selct`" in message
    configure("", bool)
    project.run("--write-baseline=old.json")
    configure('baseline = "old.json"', is_empty)
    project.write("old.json", '{"version": 1, "findings": []}')
    configure('baseline = "old.json"', bool)
    configure('exclude = ["a.py"]', is_empty)


def test_what_a_walk_passes_over_gets_no_finding(project, editor):
    project.write(".gitignore", "scratch.py\n")
    project.commit_all()
    names = ["mini/scratch.py", "mini/third_party/a.py", "site-packages/a.py", "mini/a.py"]
    assert [len(editor.check(project.write(name), BUGGY)) for name in names] == [0, 0, 0, 1]


@pytest.mark.parametrize("settings", ["", 'ignore = ["SYM900"]'])
def test_findings_stay_and_move_while_the_text_does_not_parse(project, editor, settings):
    def broken(text):
        found = places(editor.check(path, text))
        assert [code for code, _ in found].count("SYM900") == (not settings)
        return [line for code, line in found if code == "SYM101"]

    project.configure(settings)
    editor.check(path := project.write("mini/a.py"), BUGGY)
    assert broken("x = (\n\n" + BUGGY) == [8]
    assert editor.actions(path, 8) == []
    assert broken(BUGGY.replace("// 2", "// 2 +")) == [6]
    assert broken(HEADER) == []
    assert editor.check(path, FIXED) == []
    assert broken(BUGGY + "(") == []


def test_one_file_that_is_open_under_two_names(project, editor):
    path, link = project.write("mini/a.py"), project.root / "mini/link.py"
    link.symlink_to(path)
    editor.check(path, BUGGY)
    assert editor.check(link, FIXED) == []
    editor.notify("textDocument/didSave", textDocument={"uri": path.as_uri()})
    assert len(editor.published(path)) == 1
    assert editor.actions(link, 6) == []


def test_a_missing_torch_is_said_once(project, editor):
    project.write("symlint.toml", 'python = "env"')
    project.write("env/lib/python3.12/site-packages/other.py", "")
    text = "from torch._inductor import ir\n\ndef f(x): return ir.extent(x) // 2\n"
    for number in range(2):
        editor.check(project.root / "backend.py", text + "\n" * number)
    assert ["`torch` was not found" in message for message in editor.messages()] == [True]


def test_after_random_edits_the_findings_are_the_command_lines(project, editor, tmp_path):
    """An edit goes to the buffer if the file is open, and else to the disk."""
    rng, saved = random.Random(7), tmp_path / "saved"
    mutations, answers = Mutations(rng), set()
    for root in (project.root, saved):
        project.write(root / "symlint.toml", 'select = ["ALL"]\nprofile = "inductor"')
    for _ in range(60):
        for _ in range(3):
            files = mutations.step()
            for name, text in files.items():
                path = project.root / "pkg" / name
                mutations.write(saved / "pkg" / name, text)
                if path in editor.texts and (text is None or rng.random() < 0.1):
                    editor.close(path)
                if path not in editor.texts:
                    mutations.write(path, text)
                is_wanted = path in editor.texts or name == "user.py" or rng.random() < 0.1
                if is_wanted and text not in (None, editor.texts.get(path)):
                    editor.type(path, text)
        path = rng.choice([project.root / "pkg/user.py", *editor.texts])
        shown = editor.summaries(path, editor.check(path, editor.texts[path]))
        findings = project.findings("--no-cache", f"pkg/{path.name}", cwd=saved)
        expected = summaries_of_json(findings, saved, saved / "pkg" / path.name)
        is_broken = any(code == "SYM900" for code, *_ in expected)
        assert (shown[:1] if is_broken else shown) == expected
        answers.add(tuple(expected))
    assert len(answers) > 8
