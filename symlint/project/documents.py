"""Reading the text files that steer a run: settings, baselines and argument lists."""

import codecs
from pathlib import Path

from symlint.errors import SymlintError


def read_document(path: Path, description: str) -> str:
    """The text with `\\n` line ends, from UTF-8 or from what PowerShell writes."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SymlintError(f"cannot read the {description} {path}: {error.strerror}") from error
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16", "replace") if is_utf16 else data.decode("utf-8", "surrogateescape")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def require_utf8(text: str, path: Path) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        raise SymlintError(f"{path}: line {line} is not UTF-8. Save the file as UTF-8.") from None
