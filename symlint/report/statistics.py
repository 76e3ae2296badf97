"""`--statistics`: how many findings each rule has."""

from collections import Counter
from typing import NamedTuple

from symlint.findings import Result
from symlint.report.json import dump
from symlint.report.view import BOLD, RED, View


class _Tally(NamedTuple):
    code: str
    rule: str
    findings: int
    safe_fixes: int
    unsafe_fixes: int


def render(result: Result, view: View) -> str:
    tallies = _tallies(result)
    digits = max((len(str(tally.findings)) for tally in tallies), default=0)
    longest = max((len(tally.rule) for tally in tallies), default=0)
    lines = []
    for tally in tallies:
        fixes = ((tally.safe_fixes, "safe"), (tally.unsafe_fixes, "unsafe"))
        listed = ", ".join(f"{number} {safety}" for number, safety in fixes if number)
        number = view.paint(f"{tally.findings:>{digits}}", BOLD)
        line = f"{number}  {view.paint(tally.code, RED)}  {tally.rule:<{longest}}"
        lines.append(f"{line}  fixes: {listed}\n" if listed else f"{line.rstrip()}\n")
    return "".join(lines)


def render_json(result: Result, view: View) -> str:
    return dump([tally._asdict() for tally in _tallies(result)])


def _tallies(result: Result) -> list[_Tally]:
    totals = Counter((finding.code, finding.rule) for finding in result.findings)
    fixes = Counter(
        (finding.code, finding.fix.safety) for finding in result.findings if finding.fix
    )
    tallies = (
        _Tally(code, rule, total, fixes[code, "safe"], fixes[code, "unsafe"])
        for (code, rule), total in totals.items()
    )
    return sorted(tallies, key=lambda tally: (-tally.findings, tally.code))
