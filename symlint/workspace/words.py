"""Searches of a file's bytes that are several times quicker than a regular expression."""

import string
from collections.abc import Iterator

WORD_BYTES = f"{string.ascii_letters}{string.digits}_".encode()
_OTHERS_TO_SPACES = bytes(byte if byte in WORD_BYTES else ord(" ") for byte in range(256))


def words_in(text: bytes) -> set[bytes]:
    return set(text.translate(_OTHERS_TO_SPACES).split())


def places_of(part: bytes, text: bytes) -> Iterator[int]:
    start = -1
    while (start := text.find(part, start + 1)) >= 0:
        yield start


def has_word(text: bytes, word: bytes) -> bool:
    """Whether it stands somewhere with no letter, digit or underscore on either side."""
    for start in places_of(word, text):
        end = start + len(word)
        if not (text[start - 1 : start] + text[end : end + 1]).translate(_OTHERS_TO_SPACES).strip():
            return True
    return False
