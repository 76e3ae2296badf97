"""Recall and precision on real releases."""

import ast
import dataclasses
import functools
import re
from collections import Counter

import pytest

import harness
import symlint
from releases import labels, release_sources
from symlint import Span
from symlint.findings import Edit
from symlint.profiles import ProfileChoice
from symlint.profiles.claims import claims_of
from symlint.profiles.names import Table
from symlint.source import Source

pytestmark = pytest.mark.releases

OPERATOR_CODES = {"SYM101", "SYM102", "SYM103"}
BEHIND_PROXIES = {
    "sizevars": "torch/_inductor/sizevars.py",
    "ops": "torch/_inductor/ops_handler.py",
}


def inductor(release):
    return sorted((release_sources(release) / "torch/_inductor").rglob("*.py"))


@functools.cache
def everything():
    return harness.analysis(harness.ALL_CODES, profile="auto")


def is_on(finding, path, line):
    return finding.path == path and finding.span.line <= line <= finding.span.end_line


@pytest.fixture(scope="module")
def observed():
    """What each operator and class test of 2.11.0 saw at run time, and the findings there."""
    root = release_sources("2.11.0")
    sites = [
        (root / row["path"], Span(*(int(row[field]) for field in Span._fields)), row["seen"])
        for row in labels("observed")
    ]
    paths = {*inductor("2.11.0"), *(path for path, _, _ in sites)}
    return sites, harness.check(paths, everything()).findings


def reported(observed, seen, codes):
    sites, findings = observed
    findings = [finding for finding in findings if finding.code in codes]
    return [
        (path, span)
        for path, span, label in sites
        if label in seen and any(f.path == path and f.span.contains(span) for f in findings)
    ]


def test_agreement_with_running_code(observed):
    assert len(reported(observed, {"symbolic"}, OPERATOR_CODES)) >= 26
    assert len(reported(observed, {"never-sympy", "kernel"}, OPERATOR_CODES)) <= 3
    assert reported(observed, {"deliberate"}, OPERATOR_CODES) == []
    assert reported(observed, {"isinstance-true"}, {"SYM201", "SYM202"}) == []
    operators = {label for _, _, label in observed[0]} - {"isinstance-true"}
    assert len(reported(observed, operators, OPERATOR_CODES)) <= 80


@functools.cache
def findings_at_known_bugs(release):
    paths = {
        release_sources(release) / r["path"] for r in labels("bugs") if r["release"] == release
    }
    return harness.check(paths, everything()).findings


def missed(rows):
    return [
        row
        for row in rows
        if not any(
            finding.code in row["codes"]
            and is_on(finding, release_sources(row["release"]) / row["path"], int(row["line"]))
            for finding in findings_at_known_bugs(row["release"])
        )
    ]


def test_known_bugs_are_found():
    core = [row for row in labels("bugs") if row["codes"][:6] in harness.CORE_CODES]
    others = [row for row in labels("bugs") if row not in core]
    assert len(core) == 28
    assert missed(core) == []
    misses = missed(others)
    assert len(misses) <= len(others) // 10
    assert {r["group"] for r in others} == {r["group"] for r in others if r not in misses}


def sampled_rules_on(release, rows):
    paths = {release_sources(release) / row["path"] for row in rows}
    return harness.check(paths, harness.analysis(harness.SAMPLED_CODES, profile="auto")).findings


def test_later_bugs_are_found():
    found = Counter()
    for release in {row["release"] for row in labels("later-bugs")}:
        rows = [row for row in labels("later-bugs") if row["release"] == release]
        findings = sampled_rules_on(release, rows)
        for row in rows:
            path, line = release_sources(release) / row["path"], int(row["line"])
            is_found = any(f.code in row["codes"] and is_on(f, path, line) for f in findings)
            found[row["codes"][:6]] += is_found
    assert found >= Counter(SYM107=3, SYM205=8, SYM501=17, SYM502=4, SYM503=11)


def test_the_real_findings_of_the_samples_are_reported():
    root, rows = release_sources("2.16.0"), labels("samples")
    found = {(f.code, f.path, *f.span.start) for f in sampled_rules_on("2.16.0", rows)}
    real = [row for row in rows if row["verdict"] == "real"]
    assert {(r["code"], root / r["path"], int(r["line"]), int(r["column"])) for r in real} <= found


def with_operators_restored(path):
    """The file with `FloorDiv(a, b)` as `((a) // (b))` and `Mod` likewise, and those lines."""
    source, edits, lines = Source(path.read_bytes()), [], set()
    for node in ast.walk(source.tree):
        match node:
            case ast.Call(ast.Name("FloorDiv" | "Mod" as name), [left, right], []):
                whole, first, second = map(source.span, (node, left, right))
                gaps = (
                    (whole.start, first.start),
                    (first.end, second.start),
                    (second.end, whole.end),
                )
                texts = "(({}", ") // ({}" if name == "FloorDiv" else ") % ({}", "{}))"
                for (start, end), text in zip(gaps, texts, strict=True):
                    edits.append(Edit(Span(*start, *end), text.format("\n" * (end[0] - start[0]))))
                lines.add(right.lineno)
    return source.splice(edits), lines


def test_operators_planted_in_a_later_release_are_found():
    users = [p for p in inductor("2.13.0") if re.search(rb"(FloorDiv|Mod)\(", p.read_bytes())]
    planted = {path: with_operators_restored(path) for path in users}
    contents = {path: text for path, (text, _) in planted.items()}
    findings = harness.check(users, harness.analysis(OPERATOR_CODES), contents=contents).findings
    sites = [(path, line) for path, (_, lines) in planted.items() for line in lines]
    found = [site for site in sites if any(is_on(finding, *site) for finding in findings)]
    assert len(sites) > 100
    assert len(found) >= 0.85 * len(sites)


def test_the_impossible_class_tests_of_2_12_are_found_and_fixed():
    result = harness.fix(inductor("2.12.0"), harness.analysis({"SYM201"}), unsafe=True)
    [change] = result.changes
    test = rb"isinstance\(\w+, ExternKernelChoice\)"
    assert (len(re.findall(test, change.before)), len(re.findall(test, change.after))) == (2, 0)
    assert (
        change.after.count(b"ExternKernelCaller") == change.before.count(b"ExternKernelCaller") + 2
    )
    assert change.fixed + len(result.findings) <= 5


def test_the_safe_fixes_of_2_11_are_the_proofs_and_the_class(observed):
    folder = release_sources("2.11.0") / "torch/_inductor"
    findings = [finding for finding in observed[1] if finding.path.is_relative_to(folder)]
    safe = Counter(f.path.name for f in findings if f.fix and f.fix.safety == "safe")
    assert safe == {"flex_attention.py": 4, "flex_decoding.py": 2, "select_algorithm.py": 1}
    [spliced] = [f for f in findings if is_on(f, folder / "codegen/simd.py", 1765)]
    assert (spliced.fix, spliced.help) == (None, "")
    assert "the result is printed" in spliced.notes[-1]


def test_the_fixes_of_2_6_call_the_prover_by_its_older_name():
    folder = release_sources("2.6.0") / "torch/_inductor"
    paths = [folder / "sizevars.py", *folder.glob("kernel/flex*.py")]
    changes = harness.fix(paths, everything(), unsafe=True).changes
    assert len(changes) == 3
    for change in changes:
        counts = [
            change.after.count(name) - change.before.count(name)
            for name in (b".is_expr_static_and_true(", b".statically_known_true(")
        ]
        assert counts[0] > counts[1] == 0


def test_an_unrelated_class_planted_in_real_code_is_caught():
    path = release_sources("2.12.0") / "torch/_inductor/scheduler.py"
    planted = b"""
def planted(buffer: ir.Buffer, node: BaseSchedulerNode, nodes: list[SchedulerNode]):
    found = [isinstance(buffer, SchedulerBuffer), isinstance(node.scheduler, ir.Layout)]
    for each in nodes:
        found.append(isinstance(each, MemoryDep))
    return found
"""
    contents = {path: path.read_bytes() + planted}
    findings = harness.check([path], harness.analysis({"SYM201"}), contents=contents).findings
    assert [finding.scope for finding in findings] == ["planted"] * 3


@pytest.mark.parametrize(
    ("release", "verdicts", "chosen"),
    [
        ("2.9.1", "held-out", {}),
        ("2.12.0", "verdicts", {"select": "ALL", "ignore": harness.SAMPLED_CODES}),
    ],
)
def test_every_finding_has_a_verdict(release, verdicts, chosen):
    root = release_sources(release)
    findings = symlint.check(root / "torch", **chosen, isolated=True, jobs=2).findings
    found = [(f.code, f.path, f.span.line, f.span.column) for f in findings]
    judged = [
        (row["code"], root / row["path"], int(row["line"]), int(row["column"]))
        for row in labels(verdicts)
    ]
    assert sorted(found) == sorted(judged)


@pytest.mark.parametrize(
    ("file", "name", "typo"),
    [
        ("triton.py", "triton_helpers.maximum", "triton_helpers.maximun"),
        ("mps.py", "c10::metal::floor_divide", "c10::metal::floor_divid"),
    ],
)
def test_a_misspelt_helper_planted_in_real_code_is_caught(file, name, typo):
    path = release_sources("2.13.0") / "torch/_inductor/codegen" / file
    contents = {path: path.read_bytes().replace(name.encode(), typo.encode(), 1)}
    [finding] = harness.check([path], harness.analysis({"SYM305"}), contents=contents).findings
    meant = re.split(r"\W", name)[-1]
    assert finding.message == f"`{typo}` is not defined; did you mean `{meant}`?"


def test_each_name_of_the_built_in_profile_exists_in_some_release():
    profile = ProfileChoice("inductor").resolve("torch", lambda module: True)
    members = {
        name
        for setting in dataclasses.fields(profile)
        if isinstance(table := getattr(profile, setting.name), Table)
        for name, _ in table.items()
        if name.startswith("*.")
    }
    dotted = {claim.name for claim in claims_of(profile) if claim.name.startswith("torch._")}
    dotted |= {c.name for c in claims_of(profile) if c.name.startswith(("torch.fx", "torch.utils"))}
    missing = members | dotted
    for release in ("2.16.0", "2.11.0", "2.6.0"):
        root = release_sources(release)
        everywhere = words_in(*(root / "torch").rglob("*.py*"))
        missing = {
            name
            for name in missing
            if not (name[2:] in everywhere if name in members else is_defined(root, name))
        }
    assert len(members) > 80
    assert len(dotted) > 80
    assert missing == set()
    assert not is_defined(root, "torch._inductor.utils.sympy_prodcut")


def words_in(*paths):
    return {word for path in paths for word in re.findall(r"\w+", path.read_text("utf-8"))}


def is_defined(root, name):
    """The longest part of the name is a module, whose text holds the other parts."""
    parts = name.split(".")
    for count in range(len(parts), 0, -1):
        stem = root.joinpath(*parts[:count])
        files = [stem / "__init__.py", stem / "__init__.pyi", stem.with_name(f"{stem.name}.py")]
        if found := [file for file in files if file.exists()]:
            homes = [
                *found,
                *(root / BEHIND_PROXIES[part] for part in parts if part in BEHIND_PROXIES),
            ]
            return words_in(*homes).issuperset(parts[count:])
    return False
