import json
import os
import pty
import re
import subprocess
import sys

import pytest

import symlint
from command_line import BUGGY, COMMAND, FIXED, HEADER, REPOSITORY, UNSAFE, documented_blocks
from symlint.catalogue import RULES
from symlint.cli import console, rewriting
from symlint.cli.command import command
from symlint.project.settings import KEYS


def test_exit_status(project):
    assert project.run() == (0, b"Checked 2 files: no findings.\n", "")
    project.write("mini/a.py")
    run = project.run()
    assert run.status == 1
    assert "mini/a.py:7:12" in run.out
    assert "7 |     return size // 2\n  |            ^^^^^^^^^\n" in run.out
    assert run.out.endswith("1 fixable with --fix.\n")
    assert project.run("--exit-zero").status == 0
    assert project.read("mini/a.py") == BUGGY


def test_fix_applies_unsafe_fixes_only_on_request(project):
    project.write("mini/a.py")
    project.write("mini/b.py", UNSAFE)
    run = project.run("--fix")
    assert (run.status, project.read("mini/a.py"), project.read("mini/b.py")) == (1, FIXED, UNSAFE)
    assert "Fixed 1 finding in 1 file." in run.out
    assert project.run("--fix", "--unsafe-fixes").status == 0
    assert "FloorDiv(size, 2)" in project.read("mini/b.py")


def test_exit_non_zero_on_fix(project):
    project.write("mini/a.py")
    assert [project.run("--fix", "--exit-non-zero-on-fix").status for _ in range(2)] == [1, 0]


def test_a_broken_file_is_a_finding_and_the_others_are_fixed(project):
    project.write("mini/a.py", "def (")
    project.write("mini/b.py")
    assert project.found("--fix", "--select=SYM101") == [("mini/a.py", 1, "SYM900")]
    assert project.read("mini/b.py") == FIXED
    assert "SYM900" in project.run("--diff").err


def test_a_file_that_cannot_be_written_keeps_its_findings(project):
    project.write("mini/a.py").chmod(0o444)
    project.write("mini/b.py")
    run = project.run("--fix", "--exit-zero", "--output-format=concise")
    assert (run.status, project.read("mini/a.py"), project.read("mini/b.py")) == (2, BUGGY, FIXED)
    assert run.err == "error: mini/a.py: not written: the file is read-only\n"
    assert run.out.startswith("mini/a.py:7:12: SYM101")
    assert "Fixed 1 finding in 1 file." in run.out


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1", "--binary"]])
@pytest.mark.parametrize("in_workflow", [False, True])
def test_the_diff_applies_and_gives_the_bytes_of_fix(project, monkeypatch, tool, in_workflow):
    sources = {
        "mini/crlf.py": BUGGY.replace("\n", "\r\n").encode(),
        "mini/cr.py": BUGGY.replace("\n", "\r").encode(),
        "mini/no final newline.py": BUGGY.rstrip().encode(),
        'mini/é "q".py': f"# coding: latin-1\n{BUGGY}# é\n".encode("latin-1"),
        "mini/log.py": f"{BUGGY}'''\n::error::x\n'''\n".encode(),
    }
    paths = [project.write(name, data) for name, data in sources.items()]
    if in_workflow:
        monkeypatch.setenv("GITHUB_ACTIONS", "true")
    expected = {change.path: change.after for change in symlint.fix("mini").changes}
    run = project.run("--diff")
    assert (run.status, run.err) == (1, "Would fix 5 findings in 5 files.\n")
    assert run.raw.startswith(b"::stop-commands::") == in_workflow
    project.shell(*tool, input=run.raw, text=False, check=True)
    assert {path: path.read_bytes() for path in paths} == expected
    assert project.run("--diff") == (0, b"", "Nothing to fix.\n")


def test_standard_input_stands_in_for_the_named_file(project):
    project.write("mini/a.py", "on_disk = 1\n")
    flags = ("--stdin-filename", "mini/a.py", "-")
    assert project.found(*flags, stdin=BUGGY.encode()) == [("mini/a.py", 7, "SYM101")]
    assert project.found("-", stdin=BUGGY.encode()) == [("-", 7, "SYM101")]
    assert project.run("--fix", *flags, stdin=BUGGY.encode())[:2] == (0, FIXED.encode())
    assert project.read("mini/a.py") == "on_disk = 1\n"


@pytest.mark.parametrize(
    ("text", "flags"), [(UNSAFE, []), ("def (", []), (BUGGY, ["--exclude=a.py", "--force-exclude"])]
)
def test_an_editor_gets_its_text_back_when_nothing_is_fixed(project, text, flags):
    run = project.run("--fix", "--stdin-filename=mini/new/a.py", *flags, stdin=text.encode())
    assert run.out == text


def test_add_ignore_then_sym901_cleans_up(project):
    project.write("mini/a.py")
    run = project.run("--add-ignore=on purpose", "mini")
    assert (run.status, run.err) == (0, "Suppressed 1 finding in 1 file.\n")
    comment = "    # symlint: ignore[SYM101] on purpose\n"
    assert project.read("mini/a.py") == f"{HEADER}{comment}    return size // 2\n"
    assert project.found() == []
    project.write("mini/a.py", FIXED.replace(HEADER, HEADER + comment))
    assert project.found() == [("mini/a.py", 7, "SYM901")]
    assert project.found("--select=SYM102,SYM901") == []
    assert project.run("--fix").status == 0
    assert project.read("mini/a.py") == FIXED


def test_add_ignore_takes_no_path_for_a_reason_and_reports_what_it_cannot_hide(project):
    for name, text in {"a": BUGGY, "b": BUGGY, "c": "def ("}.items():
        project.write(f"mini/{name}.py", text)
    assert project.run("--add-ignore", "mini/a.py", "mini/c.py").status == 1
    assert project.found() == [("mini/b.py", 7, "SYM101"), ("mini/c.py", 1, "SYM900")]


def test_findings_do_not_depend_on_how_a_file_is_passed(project, tmp_path):
    project.write("mini/sizes.py", "import sympy\n\ndef length() -> sympy.Expr: ...\n")
    file = project.write("mini/sub/a.py", "from mini.sizes import length\n\nx = length() // 2\n")
    project.write("mini/sub/__init__.py", "")
    (tmp_path / "link").symlink_to(project.root)
    ways = [
        (project.root, ["mini/sub/a.py"]),
        (project.root, ["mini/sizes.py", "mini/sub/a.py", "mini/sub/../sub/a.py"]),
        (project.root, ["mini/sub"]),
        (project.root, []),
        (project.root, [tmp_path / "link/mini"]),
        (file.parent, ["a.py"]),
        (tmp_path, [file]),
    ]
    answers = []
    for cwd, paths in ways:
        (finding,) = project.findings("--no-cache", *paths, cwd=cwd)
        assert finding.pop("path") == os.path.relpath(file, cwd)
        answers.append(finding)
    assert answers == answers[:1] * len(ways)


def test_output_file_and_statistics(project):
    project.write("mini/a.py")
    run = project.run("--statistics", "--output-format=json", "-o", "out/counts.json")
    assert (run.status, run.out) == (1, "")
    assert run.err.startswith("Checked 3 files")
    assert json.loads(project.read("out/counts.json")) == [
        {
            "code": "SYM101",
            "rule": "raw-floordiv",
            "findings": 1,
            "safe_fixes": 1,
            "unsafe_fixes": 0,
        }
    ]


def test_where_the_cache_goes(project, monkeypatch):
    project.write("mini/a.py")

    def caches():
        return {path.name for path in project.root.rglob("*cache*") if path.is_dir()}

    project.run("--no-cache")
    symlint.fix(".")
    assert caches() == set()
    monkeypatch.setenv("SYMLINT_CACHE_DIR", "env_cache")
    project.run("--cache-dir=flag_cache")
    assert caches() == {"flag_cache"}
    project.run()
    assert caches() == {"flag_cache", "env_cache"}
    monkeypatch.delenv("SYMLINT_CACHE_DIR")
    project.run(cwd=project.root / "mini")
    assert (project.root / ".symlint_cache").is_dir()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--fxi", "--fix"),
        ("--output-format xml", "'concise'"),
        ("--jobs 0", "--jobs"),
        ("--select SYM1O1", "--select: unknown rule `SYM1O1`. The nearest is `SYM101`"),
        ("--select ,", "--select names no rule"),
        ("--explain raw-mood", "raw-mod"),
        ("--fix --add-ignore", "--fix cannot be used with --add-ignore"),
        ("--diff --write-baseline b.json", "--diff cannot be used with --write-baseline"),
        ("--statistics --output-format sarif", "no sarif format"),
        ("--config symlint.toml --isolated", "cannot be used together"),
        ("--config gone.toml", "cannot read the settings file"),
        ("--search-path gone", "gone is not a folder"),
        ("--output-file mini/ops.py", "would replace the Python file"),
        ("--output-file mini", "cannot write mini"),
        ("- mini", "standard input"),
    ],
)
def test_bad_usage(project, flags, message):
    run = project.run("--exit-zero", *flags.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_an_unforeseen_error_is_not_mistaken_for_findings(project, monkeypatch):
    monkeypatch.setattr(rewriting, "write_changes", lambda *_: 1 / 0)
    run = project.run("--fix")
    assert run.status == 2
    assert "ZeroDivisionError" in run.err


def test_questions(project):
    assert project.run("--version").out == f"symlint {symlint.__version__}\n"
    listed = project.run("--list-rules").out.splitlines()
    assert [line.split()[:2] for line in listed] == [[rule.code, rule.name] for rule in RULES]
    page = project.run("--explain", "unused-suppression").out
    assert page.startswith("# SYM901 unused-suppression\n")
    assert "## Use instead" in page


def test_every_flag_and_setting_is_documented():
    page = (REPOSITORY / "docs/configuration.md").read_text(encoding="utf-8")
    flags = {name for option in command.params for name in option.opts if name.startswith("--")}
    assert set(re.findall(r"`(--[a-z-]+)", page)) == flags
    assert [key for key in KEYS if f"| `{key}` |" not in page] == []


def test_a_closed_pipe_and_a_narrow_encoding_give_no_traceback(project):
    project.write("mini/é.py", BUGGY.rstrip() + "  # 漢\n")
    narrow = project.shell(*COMMAND, env={"PYTHONIOENCODING": "ascii"})
    assert (narrow.returncode, narrow.stderr) == (1, "")
    assert "# \\u6f22" in narrow.stdout
    assert "\x1b" not in narrow.stdout
    reader, writer = os.pipe()
    os.close(reader)
    for flags, status in (([], 1), (["--help"], 0)):
        run = subprocess.run([*COMMAND, *flags], stdout=writer, stderr=subprocess.PIPE)
        assert (run.returncode, run.stderr) == (status, b"")
    os.close(writer)


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_and_progress(project, monkeypatch, no_color, is_coloured):
    project.write("mini/a.py")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setattr(console, "_QUIET_SECONDS", 0)
    screen, device = pty.openpty()
    with open(device, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", terminal)
        patch.setattr(sys, "stderr", terminal)
        with pytest.raises(SystemExit):
            symlint.cli.main(["--no-cache", "--output-format=concise"])
        shown = ""
        while "fixable" not in shown:
            shown += os.read(screen, 4096).decode()
    os.close(screen)
    assert re.match(r"(\rChecking \d of \d files)+\r +\r", shown)
    assert ("\x1b[" in shown) == is_coloured


def test_questions_and_the_api_import_nothing_heavy(project):
    for arguments in (["-c", "import symlint"], [*COMMAND[1:], "--list-rules"]):
        log = project.shell(sys.executable, "-X", "importtime", *arguments, check=True).stderr
        imported = {line.rpartition("| ")[2].strip() for line in log.splitlines()}
        assert "symlint" in imported
        assert not imported & {"libcst", "sympy", "difflib", "multiprocessing"}


def test_the_api_writes_nothing(project):
    file = project.write("mini/a.py")
    project.write("mini/b.py", UNSAFE)
    (finding,) = symlint.check([file], select="raw-floordiv").findings
    assert (finding.path, finding.span) == (file, symlint.Span(7, 12, 7, 21))
    assert symlint.check("mini", ignore=["SYM1"]).findings == ()
    result = symlint.fix("mini")
    assert result.changes == (symlint.Change(file, BUGGY.encode(), FIXED.encode(), 1),)
    assert [finding.path.name for finding in result.findings] == ["b.py"]
    assert len(symlint.fix("mini", unsafe=True).changes) == 2
    assert project.read("mini/a.py") == BUGGY
    with pytest.raises(symlint.SymlintError, match="unknown rule"):
        symlint.check("mini", select=["E501"])


def test_the_documented_api_example(project, capsys):
    project.write("pkg/a.py")
    exec(documented_blocks("api.md", "python")[0], {})
    assert "a.py 7 SYM101" in capsys.readouterr().out
    assert project.read("pkg/a.py") == FIXED
