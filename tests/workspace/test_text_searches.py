"""The searches that go by text: right on random code, and linear on text that repeats itself."""

import io
import random
import re
import resource
import subprocess
import sys
import tokenize
from pathlib import Path

import pytest

from symlint.engine.importers import tree_imports
from symlint.project.generated import is_generated
from symlint.project.globs import Globs
from symlint.source.interpreter import no_warnings
from symlint.source.scanner import ScanError, Scanner
from symlint.workspace import imports, names
from symlint.workspace.dependencies import Dependencies
from symlint.workspace.files import Workspace
from symlint_rules.elided_precision_cast import searches
from symlint_rules.shared import candidates
from symlint_rules.shared.division import REMAINDER_MARK
from symlint_rules.undefined_emitted_name.headers import declared_names

WORDS = [
    "from ",
    "import ",
    "class ",
    "def ",
    "as ",
    "type(",
    "pkg",
    "ops",
    "name",
    "Base",
    "r",
    "f",
]
MARKS = [*" \n\r\\.,:;=*#()[]{}'\"%<", '"""', "//", "/*", "    ", "\n    def "]


def ask_everything(folder):
    file, ask = str(folder / "a.py"), Dependencies(Workspace({}), "").ask
    tree = str(folder)
    ask(tree_imports, tree, "pkg.ops", tree)
    ask(names.files_mentioning, tree, "name")
    ask(names.descendants, tree, "Base")
    ask(imports.may_reexport, tree, "ops", "name")
    ask(imports.star_importers_use, tree, "ops", "name")
    ask(searches.files_that_call, tree, "name")
    ask(searches.files_that_import, tree, "absent")
    ask(candidates.short_definitions, file, REMAINDER_MARK)
    ask(declared_names, file, "pkg")
    is_generated(file)


def pump(folder):
    """Run in a process of its own, which is killed once it has used too much CPU time."""
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    chance = random.Random(0)
    for number in range(150):
        start, repeated = ("".join(chance.choices(WORDS + MARKS, k=k)) for k in (3, number % 3 + 1))
        text = start + repeated * (100_000 // len(repeated)) + "\n# absent_ ops name_ Base"
        print(ascii([start, repeated]), flush=True)
        (folder / "a.py").write_bytes(text.encode())
        ask_everything(folder)
    assert not Globs(["*a" * 30 + "b", "[" + "\\" * 99], folder).match("a" * 200)


def test_no_search_takes_more_than_linear_time(tmp_path):
    # All of it takes a few seconds. One quadratic search of one text would take minutes.
    done = subprocess.run([sys.executable, __file__, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout.splitlines()[-1:], done.stderr)


@pytest.mark.parametrize("seed", range(4))
def test_the_files_that_hold_a_word_are_found_before_and_after_an_edit(tmp_path, seed):
    chance, summaries = random.Random(seed), {}
    words = [f"w{number}" for number in range(120)]
    for _ in range(5):
        for file in chance.sample(range(8), 3):
            text = "".join(chance.choices([*words, *MARKS * 4, "é"], k=60))
            (tmp_path / f"m{file}.py").write_bytes(text.encode())
        chance.choice(sorted(tmp_path.iterdir())).unlink()
        workspace = Workspace({})
        workspace.summaries_of = lambda tree, index: summaries
        for word in chance.sample(words, chance.choice([5, 110])):
            whole = re.compile(rb"\b%b\b" % word.encode())
            expected = [str(p) for p in sorted(tmp_path.iterdir()) if whole.search(p.read_bytes())]
            ask = Dependencies(workspace, "").ask
            assert ask(names.files_mentioning, str(tmp_path), word) == expected


def test_the_scanner_finds_the_strings_and_comments_that_python_finds():
    chance, compared = random.Random(0), 0
    pieces = ["'", '"', "'''", '"""', "r", "b", "a", "\\", "\n", "#", " ", "+", "{", "}"]
    for _ in range(30_000):
        text = "".join(chance.choices(pieces, k=chance.randint(2, 9))) + "\n"
        scanner = Scanner(text)
        try:
            found = [text[each.start : each.end] for each in scanner.literals(0, len(text))]
        except ScanError:
            found = None
        if not is_python(text):
            continue
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
        assert found == [each.string for each in tokens if each.type == tokenize.STRING], text
        comments = [each.string for each in tokens if each.type == tokenize.COMMENT]
        assert [text[start:end] for start, end in scanner.comments] == comments, text
        compared += bool(found)
    assert compared > 300


def is_python(text):
    try:
        with no_warnings():
            compile(text, "", "exec")
    except SyntaxError:
        return False
    return True


if __name__ == "__main__":
    pump(Path(sys.argv[1]))
