"""What the formats share: the reader's circumstances, and text that stays text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from symlint.findings import Finding, Fix

RED, GREEN, YELLOW, BLUE, CYAN, BOLD = "1;31", "32", "1;33", "1;34", "36", "1"
SEVERITY_COLOURS = {"error": RED, "warning": YELLOW}

# CI runners obey `##[command]` anywhere in a line of the log.
LOG_COMMAND = re.compile(r"(?<=#)#(?=(?:vso)?\[)")


@dataclass(frozen=True, slots=True)
class View:
    name: Callable[[Path], str] = Path.as_posix
    """How a file is named to this reader."""
    colour: bool = False

    def paint(self, text: str, colour: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if self.colour and text else text

    def label(self, path: Path) -> str:
        """The file's name, fit to start a line of a log."""
        name = printable(self.name(path))
        return f"./{name}" if name.lstrip().startswith("::") else name

    def location(self, finding: Finding) -> str:
        return f"{self.label(finding.path)}:{finding.span.line}:{finding.span.column}"


def printable(text: str) -> str:
    """One line that no terminal or log reader takes for a command."""
    return LOG_COMMAND.sub(r"\\x23", text if text.isprintable() else "".join(map(visible, text)))


def visible(character: str) -> str:
    return character if character.isprintable() else ascii(character)[1:-1]


def prose(text: str) -> str:
    """A message on one line, even if it quotes code that took several."""
    return printable(" ".join(part.strip(" \t") for part in re.split(r"\r\n?|\n", text)))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def describe_fix(fix: Fix) -> str:
    if fix.safety == "safe":
        return "safe; `--fix` applies it"
    reason = f" ({fix.reason.rstrip('.')})" if fix.reason else ""
    return f"unsafe{reason}; `--fix --unsafe-fixes` applies it"


def explanation(finding: Finding) -> list[tuple[str, str]]:
    """What follows the message, as (label, one printable line)."""
    parts = [("note", note) for note in finding.notes]
    parts += [("observed", finding.observed)] if finding.observed else []
    parts += [("help", finding.help)] if finding.help else []
    parts += [("fix", describe_fix(finding.fix))] if finding.fix else []
    return [(label, prose(text)) for label, text in parts]


def explained(finding: Finding) -> str:
    """The message and its explanation, for tools that show the code themselves."""
    lines = (f"{label}: {text}" for label, text in explanation(finding))
    return "\n".join((prose(finding.message), *lines))
