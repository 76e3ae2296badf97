"""Every folder of fixtures/rules, held to its inline expectations and its fixed twins.

`# expect: SYM101 safe warning` marks the line on which a finding starts; several are separated by
commas. After the code come `safe`, `unsafe` or `no-fix`, and `warning` unless it is an error.
`name.py.fixed` is `name.py` after `--fix --unsafe-fixes`; UPDATE_FIXTURES=1 rewrites the twins.
A folder is checked with its own rule, and with those that a `# select:` comment adds.
"""

import os
import pkgutil
import re
from collections import Counter

import pytest

import harness
import symlint_rules
from symlint import catalogue

RULE_FIXTURES = harness.FIXTURES / "rules"
VISITORS = [rule for rule in catalogue.RULES if not rule.code.startswith("SYM9")]


@pytest.fixture(params=VISITORS, ids=lambda rule: rule.code)
def rule(request):
    return request.param


@pytest.fixture
def paths(rule):
    return sorted((RULE_FIXTURES / rule.name.replace("-", "_")).rglob("*.py"))


@pytest.fixture
def settings(rule, paths):
    selections = (re.findall(r"# select: (.*)", path.read_text("utf-8")) for path in paths)
    return harness.analysis({rule.code, *re.findall(r"SYM\d+", str(list(selections)))})


def expectations(path):
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        for expectation in filter(None, line.partition("# expect: ")[2].split(", ")):
            yield path.name, number, expectation


def described(finding):
    words = [finding.code, finding.fix.safety if finding.fix else "no-fix"]
    words += ["warning"] * (finding.severity == "warning")
    return finding.path.name, finding.span.line, " ".join(words)


def test_findings_are_the_expected_ones(rule, paths, settings):
    expected = Counter(found for path in paths for found in expectations(path))
    findings = harness.check(paths, settings).findings
    found = Counter(map(described, findings))
    assert (sorted(expected - found), sorted(found - expected)) == ([], [])
    own = [finding for finding in findings if finding.code == rule.code]
    assert own
    assert any(finding.fix for finding in own) == rule.fixable
    assert all(finding.notes and (finding.help or not finding.fix) for finding in own)
    assert all(f.fix.reason for f in own if f.fix and f.fix.safety == "unsafe")


def test_fixes_give_the_twins(paths, settings):
    changes = {c.path: c.after for c in harness.fix(paths, settings, unsafe=True).changes}
    twins = {path: path.with_name(f"{path.name}.fixed") for path in paths}
    if os.environ.get("UPDATE_FIXTURES"):
        for path, after in changes.items():
            twins[path].write_bytes(after)
    expected = {path: twin.read_text("utf-8") for path, twin in twins.items() if twin.exists()}
    assert {path: after.decode() for path, after in changes.items()} == expected


@pytest.mark.parametrize("unsafe", [False, True])
def test_fixes_converge_and_keep_comments(paths, settings, unsafe):
    changes = harness.fix(paths, settings, unsafe=unsafe).changes
    contents = {change.path: change.after for change in changes}
    assert not harness.fix(paths, settings, unsafe=unsafe, contents=contents).changes
    for change in changes:
        compile(change.after, change.path, "exec")
        assert re.findall(rb"#.*", change.after) == re.findall(rb"#.*", change.before)


def test_the_documented_example_is_reported_and_its_remedy_is_not(rule):
    page = catalogue.documentation(rule)
    assert re.findall(r"^## (.*)", page, re.MULTILINE)[:4] == [
        "What it finds",
        "Why it matters",
        "Example",
        "Use instead",
    ]
    assert ("## Fix safety" in page) == rule.fixable
    # An example may stand among the rule's fixtures, if it needs other files.
    beside = RULE_FIXTURES / rule.name.replace("-", "_") / "example.py"
    bad, good = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[:2]

    def findings(text, codes):
        return harness.check([beside], harness.analysis(codes), contents={beside: text}).findings

    assert {finding.code for finding in findings(bad.encode(), {rule.code})} == {rule.code}
    assert findings(good.encode(), harness.ALL_CODES) == ()


def test_every_rule_module_and_fixture_folder_is_in_the_catalogue():
    modules = {found.name for found in pkgutil.iter_modules(symlint_rules.__path__)} - {"shared"}
    assert modules == {rule.module.rpartition(".")[2] for rule in catalogue.RULES}
    folders = {path.name for path in RULE_FIXTURES.iterdir()}
    assert folders == {rule.name.replace("-", "_") for rule in VISITORS}
