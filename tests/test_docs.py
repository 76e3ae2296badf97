"""The manual agrees with the code."""

import re
import sys
import tomllib
import types
from dataclasses import fields

import pytest

import harness
from command_line import REPOSITORY, documented_blocks
from releases import labels
from symlint import catalogue
from symlint.profiles import Profile, ProfileChoice
from symlint.profiles.profile import TYPE_WORDS
from symlint.workspace.dependencies import Dependencies
from symlint.workspace.files import Workspace

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def page(name):
    return (REPOSITORY / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in readme] == []


def test_every_profile_setting_and_type_is_documented():
    words = {*(field.name.replace("_", "-") for field in fields(Profile)), *TYPE_WORDS}
    assert {word for word in words if f"`{word}`" not in page("profiles.md")} == set()


def test_the_documented_profiles_are_valid():
    for block in documented_blocks("profiles.md", "toml"):
        choice = ProfileChoice.from_setting(tomllib.loads(block)["profile"], "profiles.md")
        assert choice.resolve("dace", lambda _: False).floor_div.name == "int_floor"


SAMPLED = [rule for rule in catalogue.RULES if rule.code in harness.SAMPLED_CODES]


@pytest.mark.parametrize("rule", SAMPLED, ids=lambda rule: rule.code)
def test_the_table_of_samples_counts_their_verdicts(rule):
    rows = [row for row in labels("samples") if row["code"] == rule.code]
    ran = sum(row["method"] == "ran" for row in rows)
    real = sum(row["verdict"] == "real" for row in rows)
    cells = len(rows), ran, real, f"{real / len(rows):.0%}", "yes" if rule.default else "no"
    row = rf"\| {rule.code} \| \d+ \| " + r" \| ".join(map(str, cells))
    assert re.search(row, page("accuracy.md"))
    assert real >= 0.85 * len(rows) or not rule.default


def real_among(name, code):
    verdicts = [row["verdict"] for row in labels(name) if row["code"].startswith(code)]
    return verdicts.count("real"), len(verdicts)


@pytest.mark.parametrize("rule", catalogue.RULES[:-2], ids=lambda rule: rule.code)
def test_the_accuracy_table_counts_the_verdicts(rule):
    counts = [real_among(name, rule.code) for name in ("held-out", "verdicts")]
    cells = [f"{real} of {count}" if count else "none" for real, count in counts]
    if not rule.default and not rule.default_part:
        assert cells == ["none", "none"]
        return
    cells[1] = "not judged" if rule in SAMPLED else cells[1]
    row = f"| {rule.code} | {' | '.join(cells)} | {rule.default_part or 'yes'} |"
    assert row in page("accuracy.md")
    real, count = counts[1]
    assert real >= 0.8 * count or not rule.default or rule.code in harness.CORE_CODES


def test_the_accuracy_table_gives_the_total():
    real, count = real_among("held-out", "SYM")
    assert f"{real} of {count} ({real / count:.1%})" in page("accuracy.md")


def test_the_rule_of_the_tutorial_works(tmp_path, monkeypatch):
    row, module, _, fixture = documented_blocks("writing-a-rule.md", "python")
    rule = eval(row, {"RuleInfo": catalogue.RuleInfo})
    monkeypatch.setattr(catalogue, "RULES", (rule,))
    monkeypatch.setitem(sys.modules, rule.module, types.ModuleType(rule.module))
    exec(module, vars(sys.modules[rule.module]))
    paths, settings = harness.write_tree(tmp_path, {"a.py": fixture}), harness.analysis({rule.code})
    findings = harness.check(paths, settings).findings
    assert [f"{f.code} {f.fix.safety}" for f in findings] == re.findall("# expect: (.*)", fixture)
    [change] = harness.fix(paths, settings).changes
    assert b"yield node.get_numel()  #" in change.after


def test_the_question_of_the_tutorial_works(tmp_path):
    names = {"__name__": "searches"}
    exec(documented_blocks("writing-a-rule.md", "python")[2], names)
    [path] = harness.write_tree(tmp_path, {"a.py": "def __round__(self): ..."})
    ask = Dependencies(Workspace({}), str(path)).ask
    assert ask(names["defines_method"], str(tmp_path), "__round__")
    assert not ask(names["defines_method"], str(tmp_path), "__floor__")
