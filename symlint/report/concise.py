"""One line to a finding, in the form that editors jump to."""

from symlint.findings import Finding, Result
from symlint.report.view import BOLD, CYAN, SEVERITY_COLOURS, View, prose


def render(result: Result, view: View) -> str:
    return "".join(_line(finding, view) for finding in result.findings)


def _line(finding: Finding, view: View) -> str:
    code = view.paint(finding.code, SEVERITY_COLOURS[finding.severity])
    is_fixable = finding.fix is not None and finding.fix.safety == "safe"
    mark = f" [{view.paint('*', CYAN)}]" if is_fixable else ""
    message = prose(finding.message) + " (observed)" * bool(finding.observed)
    return f"{view.paint(view.location(finding), BOLD)}: {code}{mark} {message}\n"
