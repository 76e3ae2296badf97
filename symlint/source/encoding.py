"""Bytes to text as CPython reads them, and edits of the text back to bytes."""

import codecs
import io
import tokenize
from collections.abc import Sequence
from typing import NamedTuple

from symlint.source.errors import SourceError
from symlint.source.lines import LineTable

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


class Replacement(NamedTuple):
    """New text for a range of offsets."""

    start: int
    end: int
    text: str


def replace(text: str, replacements: Sequence[Replacement]) -> str:
    """The replacements must be in order."""
    pieces, position = [], 0
    for start, end, new in replacements:
        if not position <= start <= end:
            raise ValueError(f"overlapping edits at offset {start}")
        pieces += [text[position:start], new]
        position = end
    return "".join(pieces) + text[position:]


def decode(data: bytes) -> tuple[str, str]:
    """The text, without a byte order mark, and the name of its codec."""
    if data.startswith(_WIDE_MARKS):
        raise SourceError("the file is UTF-16 or UTF-32, which Python cannot read: use UTF-8")
    body = data.removeprefix(codecs.BOM_UTF8)
    has_mark = len(body) < len(data)
    encoding, position = _declared_encoding(body)
    try:
        if not has_mark or encoding == "utf-8":
            return body.decode(encoding), "utf-8-sig" if has_mark else encoding
        message = f"the file has a UTF-8 byte order mark but declares the encoding {encoding}"
    except UnicodeDecodeError as error:
        message = f"byte 0x{error.object[error.start]:02x} is not valid {encoding}"
        message += ", and the file declares no other encoding" * (encoding == "utf-8")
        raise SourceError(message, *_position(body[: error.start], encoding)) from None
    except LookupError:
        message = f"unknown text encoding: {encoding}"
    except (ValueError, Warning) as error:
        message = f"the file is not valid {encoding}: {error}"
    raise SourceError(message, *position)


def _declared_encoding(body: bytes) -> tuple[str, tuple[int, int]]:
    """The codec's name, which may be an unknown one, and where the file gives it."""
    # Unlike the interpreter, `tokenize` knows no CR line ends, and wants these lines in UTF-8.
    reader = io.TextIOWrapper(io.BytesIO(body), "latin-1")
    lines: list[bytes] = []

    def readline() -> bytes:
        lines.append(reader.readline().replace("\0", " ").encode("ascii", "replace"))
        return lines[-1]

    try:
        name = tokenize.detect_encoding(readline)[0]
    except SyntaxError as error:
        name = error.msg.rpartition(" ")[2]
    return name, (len(lines), max(lines[-1].find(name.encode()), 0) + 1)


def _position(before: bytes, encoding: str) -> tuple[int, int]:
    try:
        text = before.decode(encoding)
    except ValueError:
        text = before.decode("iso-8859-1")
    return LineTable(text).position(len(text))


def splice(data: bytes, text: str, encoding: str, replacements: Sequence[Replacement]) -> bytes:
    """`data`, which decodes to `text`, with only the replaced characters' bytes changed."""
    wanted = replace(text, replacements)
    try:
        if encoding in ("utf-8", "utf-8-sig"):
            result = wanted.encode(encoding)
        else:
            result = _splice_bytes(data, text, encoding, replacements)
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        message = f"{character!r} cannot be written in the file's encoding, {encoding}"
    else:
        # This also catches an edit that pushes the coding line out of the first two lines.
        if _decodes_to(result, wanted):
            return result
        message = f"the new text would not read back as {encoding}"
    raise LineTable(text).error(message, replacements[0].start if replacements else 0)


def _decodes_to(data: bytes, text: str) -> bool:
    try:
        return decode(data)[0] == text
    except SourceError:
        return False


def _splice_bytes(
    data: bytes, text: str, encoding: str, replacements: Sequence[Replacement]
) -> bytes:
    # Encoding the whole text again would not do: cp932, for one, spells some characters two ways.
    offsets = {offset for start, end, _ in replacements for offset in (start, end)}
    in_bytes = _byte_offsets(data, text, encoding, offsets)
    pieces, position = [], 0
    for start, end, new in replacements:
        pieces += [data[position : in_bytes.get(start)], new.encode(encoding)]
        position = in_bytes.get(end, len(data))
    return b"".join(pieces) + data[position:]


def _byte_offsets(data: bytes, text: str, encoding: str, offsets: set[int]) -> dict[int, int]:
    decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
    found: dict[int, int] = {}
    offset = 0
    for index in range(len(data) + 1):
        # Where a shift sequence stands between two characters, cut on its ASCII side.
        is_boundary = offset in offsets and not decoder.getstate()[0]
        if is_boundary and (offset not in found or text[offset : offset + 1].isascii()):
            found[offset] = index
        offset += len(decoder.decode(data[index : index + 1]))
    return found
