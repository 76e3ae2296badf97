"""The closing lines of a run, for people."""

from collections import Counter

from symlint.findings import Result
from symlint.report.view import BOLD, GREEN, RED, YELLOW, View, count, prose

_HOW_TO_VERIFY = "For Inductor, `symlint-verify --corpus --unsafe-fixes` tries the unsafe ones."


def outcome(result: Result, view: View, *, baselined: int = 0, marks_fixes: bool = False) -> str:
    """`marks_fixes` explains the `[*]` of the concise format."""
    hidden = f" ({baselined:,} more in the baseline)" if baselined else ""
    checked = f"Checked {count(result.files, 'file')}"
    lines = [f"Fixed {changes(result)}."] if result.changes else []
    if result.findings:
        severities = Counter(finding.severity for finding in result.findings)
        found = " and ".join(count(number, name) for name, number in sorted(severities.items()))
        left = " left" if result.changes else ""
        lines.append(view.paint(f"{checked}: {found}{left}{hidden}.", BOLD))
    else:
        verdict = "no findings left" if result.changes else "no findings"
        hidden = f" beyond the {baselined:,} in the baseline" if baselined else ""
        lines.append(
            view.paint(f"{checked}: {verdict}{hidden}.", BOLD if result.failures else GREEN)
        )
    if offer := _offer(result, "[*] " if marks_fixes else ""):
        lines.append(offer)
    return "".join(f"{line}\n" for line in lines)


def preview(result: Result) -> str:
    lines = [f"Would fix {changes(result)}." if result.changes else "Nothing to fix."]
    if unsafe := sum(f.fix is not None and f.fix.safety == "unsafe" for f in result.findings):
        lines.append(f"--unsafe-fixes would fix {unsafe:,}{' more' if result.changes else ''}.")
    return "".join(f"{line}\n" for line in lines)


def changes(result: Result) -> str:
    fixed = sum(change.fixed for change in result.changes)
    return f"{count(fixed, 'finding')} in {count(len(result.changes), 'file')}"


def notices(result: Result, view: View) -> str:
    return "".join(f"{view.paint('note:', YELLOW)} {prose(text)}\n" for text in result.notices)


def failures(result: Result, view: View) -> str:
    return "".join(
        error(f"{view.label(failure.path)}: {failure.message}", view) for failure in result.failures
    )


def error(message: str, view: View) -> str:
    return f"{view.paint('error:', RED)} {prose(message)}\n"


def _offer(result: Result, mark: str) -> str:
    fixes = Counter(finding.fix.safety for finding in result.findings if finding.fix)
    safe, unsafe = fixes["safe"], fixes["unsafe"]
    if not unsafe:
        return f"{mark}{safe:,} fixable with --fix." if safe else ""
    offer = f"{mark}{safe:,} fixable with --fix, {unsafe:,} more with --unsafe-fixes."
    offer = offer if safe else f"{unsafe:,} fixable with --fix --unsafe-fixes."
    return f"{offer}\n{_HOW_TO_VERIFY}"
