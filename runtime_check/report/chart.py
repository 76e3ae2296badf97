"""A bar chart of the times, as an SVG that reads on light and dark pages alike."""

from collections.abc import Mapping, Sequence
from html import escape

from runtime_check.results import Side
from runtime_check.timing import Timing

_COLOURS = {"static": "#8c959f", "before": "#d9730d", "after": "#0969da"}
_WIDTH, _MARGIN, _BAR_START, _LONGEST_BAR = 720, 20, 84, 490
_HEADER, _ROW, _BAR_HEIGHT, _GAP = 62, 22, 16, 14


def chart(groups: Sequence[tuple[str, Mapping[Side, Timing]]], caption: str) -> str:
    """One group of bars for each program. Each has its own scale, which starts at zero."""
    shapes = [
        _text(_MARGIN, 28, "GPU time, median ± interquartile range (shorter is better)", bold=True),
        _text(_MARGIN, 46, caption, colour="#59636e"),
    ]
    top = _HEADER
    for name, timings in groups:
        shapes.append(_text(_MARGIN, top + 14, name, bold=True))
        top += _ROW
        longest = max(timing.median for timing in timings.values()) or 1
        for side, timing in timings.items():
            length = _LONGEST_BAR * timing.median / longest
            shapes += [
                _text(_MARGIN + 8, top + 13, side),
                f'<rect x="{_BAR_START}" y="{top}" width="{length:.1f}" height="{_BAR_HEIGHT}" '
                f'fill="{_COLOURS[side]}"/>',
                _text(_BAR_START + length + 8, top + 13, f"{timing} ms"),
            ]
            top += _ROW
        top += _GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{top}" '
            f'viewBox="0 0 {_WIDTH} {top}" role="img" font-family="sans-serif" font-size="13">',
            "<title>GPU time with static shapes, and with dynamic ones before and after</title>",
            f'<rect width="{_WIDTH}" height="{top}" rx="6" fill="#ffffff"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _text(x: float, y: float, text: str, *, bold: bool = False, colour: str = "#1f2328") -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}"{weight}>{escape(text)}</text>'
