"""Imports run one way, and no folder grows too big to take in."""

import ast
import graphlib
import re
from collections import Counter, defaultdict

import pytest

from command_line import REPOSITORY

ROOTS = [REPOSITORY / name for name in ("symlint", "rules/symlint_rules", "runtime_check")]
FILES = {
    ".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for root in ROOTS
    for path in root.rglob("*.py")
}
PUBLIC_DATA = ("symlint.errors", "symlint.findings", "symlint.version")
FRONT_DOORS = ("symlint", "symlint.__main__")
ENTRY_POINTS = {*FRONT_DOORS, "symlint.api", "runtime_check.__main__"}
"""They lie at the top of a package, beside its plain data, but stand above all its folders."""


def package_of(module):
    return module if FILES[module].name == "__init__.py" else module.rpartition(".")[0]


def imported_by(module):
    """Imports inside functions and under `TYPE_CHECKING` count too."""
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package_of(module).rsplit(".", node.level - 1)[:1] if node.level else []
            source = ".".join(filter(None, [*above, node.module]))
            names = (f"{source}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else source for name in names)


IMPORTS = {(module, other) for module in FILES for other in imported_by(module) if other in FILES}


def documented_layers():
    """The first column of the table in docs/architecture.md, as dotted names."""
    page = (REPOSITORY / "docs" / "architecture.md").read_text("utf-8")
    table = page.partition("| Folder | Job |")[2].partition("\n\n")[0]
    cells = " ".join(re.findall(r"^\|([^|]*)", table, re.MULTILINE))
    paths = re.findall(r"`(?:rules/)?([\w/]+)(?:\.py)?`", cells)
    return [path.replace("/", ".") for path in paths]


def test_a_folder_imports_only_from_those_above_it_in_the_manual():
    *linter, verifier = documented_layers()
    layers = [*PUBLIC_DATA, *linter, *FRONT_DOORS, verifier]

    def rank(module):
        return layers.index(module if module in layers else layer_of(module))

    def layer_of(module):
        return ".".join(module.split(".")[: 2 if module.startswith("symlint.") else 1])

    assert IMPORTS
    assert sorted(pair for pair in IMPORTS if rank(pair[0]) < rank(pair[1])) == []


def folder_of(module):
    return (module,) if module in ENTRY_POINTS else package_of(module)


@pytest.mark.parametrize("unit", [str, folder_of], ids=["modules", "folders"])
def test_no_imports_run_in_a_circle(unit):
    graph = defaultdict(set)
    for module, other in IMPORTS:
        graph[unit(module)] |= {unit(other)} - {unit(module)}
    assert list(graphlib.TopologicalSorter(graph).static_order())  # A circle raises, and is named.


def test_no_folder_holds_more_than_24_files():
    files = (path for root in ROOTS for path in root.rglob("*") if path.is_file())
    counts = Counter(path.parent for path in files if path.suffix != ".pyc")
    assert {folder: count for folder, count in counts.items() if count > 24} == {}


def test_a_rule_imports_no_other_rule():
    rules = {
        (module.split(".")[1], other.split(".")[1])
        for module, other in IMPORTS
        if module.startswith("symlint_rules.") and other.startswith("symlint_rules.")
    }
    assert {(rule, other) for rule, other in rules if other not in (rule, "shared")} == set()


def test_only_the_catalogue_knows_the_rules():
    users = {module for module, other in IMPORTS if other.startswith("symlint_rules")}
    assert {user for user in users if not user.startswith("symlint_rules")} == {"symlint.catalogue"}


def test_a_check_reaches_other_files_only_through_recorded_reads():
    layers = ("symlint_rules.", "symlint.inference", "symlint.analysis", "symlint.model")
    unrecorded = re.compile(r"\b(Workspace|_workspace|open\(|read_bytes|read_text|listdir)")
    texts = {name: FILES[name].read_text("utf-8") for name in FILES if name.startswith(layers)}
    assert [name for name, text in texts.items() if unrecorded.search(text)] == []


def test_the_verifier_uses_the_public_api_alone():
    used = {other for module, other in IMPORTS if module.startswith("runtime_check")}
    assert {name for name in used if not name.startswith("runtime_check")} <= {"symlint"}
