"""Lists of edits."""

from symlint.findings import Edit, Span


def joined(edits: list[Edit]) -> tuple[Edit, ...]:
    """In source order. Edits that meet become one, so that their order cannot be mistaken."""
    result: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit.span):
        if result and result[-1].span.end == edit.span.start:
            last = result.pop()
            edit = Edit(Span(*last.span.start, *edit.span.end), last.text + edit.text)
        result.append(edit)
    return tuple(result)
