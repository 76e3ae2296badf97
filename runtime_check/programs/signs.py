"""What a difference in generated code says about speed, before anything is timed."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from runtime_check.kernels import evidence

_LAUNCH = re.compile(
    r"^ +(?:\w+ = )?(?:\w+\.run\(|extern_kernels\.|cpp_fused\w*\(|torch\.ops\.|aten\.)"
    r"|^ +(?:call_triton_\w+|cpp_fused\w*)\(",
    re.MULTILINE,
)
_SIZE_HINTS = re.compile(r"\bsize_hints=\{([^}]*)\}")
_TILED_DIMENSION = re.compile(r"'(?:y|z|r[1-9]_)'")
_VECTOR_LOAD = re.compile(r"::loadu?\b")
# A scalar load more or less moves the mean too, so a small fall means nothing.
_NARROWER = 0.75

NO_EVIDENCE = {**evidence([]), "unhinted_arguments": 0}


class Traits(NamedTuple):
    text: str
    evidence: Mapping[str, Any]
    """Of the compiled Triton kernels."""

    @property
    def kernels(self) -> int:
        return len(_LAUNCH.findall(self.text))

    @property
    def tiled_dimensions(self) -> int:
        """Beyond the one that every kernel has."""
        return len(_TILED_DIMENSION.findall("".join(_SIZE_HINTS.findall(self.text))))

    @property
    def tiling_scores(self) -> int:
        return self.text.count("'tiling_scores'")

    @property
    def vector_loads(self) -> int:
        return len(_VECTOR_LOAD.findall(self.text))

    @property
    def load_width(self) -> int:
        """The mean, in bits."""
        widths: Mapping[str, int] = self.evidence["load_widths"]
        bits = sum(int(width) * count for width, count in widths.items())
        return round(bits / (sum(widths.values()) or 1))

    def accesses(self, kind: str) -> int:
        return int(self.evidence[f"{kind}_loads"] + self.evidence[f"{kind}_stores"])


def losses(before: Traits, after: Traits) -> list[str]:
    return [f"{loss}: {old} → {new}{unit}" for loss, _, old, new, unit in _falls(before, after)]


def gains(before: Traits, after: Traits) -> list[str]:
    return [f"{gain}: {old} → {new}{unit}" for _, gain, new, old, unit in _falls(after, before)]


def _falls(good: Traits, bad: Traits) -> Iterator[tuple[str, str, int, int, str]]:
    """Each way in which `bad` is behind: its name as a loss and as a gain, and the two figures."""
    if bad.kernels != good.kernels:
        # The other totals are of different kernels then, and cannot be compared.
        if bad.kernels > good.kernels:
            yield "more kernels", "fewer kernels", good.kernels, bad.kernels, ""
        return
    tiling = ("lost tiling", "more tiling")
    if bad.tiled_dimensions < good.tiled_dimensions:
        yield *tiling, good.tiled_dimensions, bad.tiled_dimensions, " extra dimensions"
    elif bad.tiling_scores < good.tiling_scores and bad.tiled_dimensions == good.tiled_dimensions:
        yield *tiling, good.tiling_scores, bad.tiling_scores, " kernels with tiling scores"
    # An argument or an access that is simply gone, or new, is no loss. So both counts must move.
    hints = good.evidence["divisibility_hints"], bad.evidence["divisibility_hints"]
    unhinted = good.evidence["unhinted_arguments"], bad.evidence["unhinted_arguments"]
    if hints[1] < hints[0] and unhinted[1] > unhinted[0]:
        yield "lost hints", "more hints", *hints, " divisible arguments"
    masked = good.accesses("masked"), bad.accesses("masked")
    if masked[1] > masked[0] and bad.accesses("unmasked") < good.accesses("unmasked"):
        yield "more masks", "fewer masks", *masked, " masked loads and stores"
    loads = ("narrower loads", "wider loads")
    if 0 < bad.load_width <= _NARROWER * good.load_width:
        yield *loads, good.load_width, bad.load_width, " bits on average"
    if bad.vector_loads < good.vector_loads and bad.vector_loads <= _NARROWER * good.vector_loads:
        yield *loads, good.vector_loads, bad.vector_loads, " vector loads in C++"
