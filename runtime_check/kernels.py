"""What the text of a compiled Triton kernel shows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_IS_DIVISIBLE = re.compile(r"\bIS_DIVISIBLE *: *tl\.constexpr *= *(True|False)\b")
_ENTRY = re.compile(r"tt\.func public .*")
_UNHINTED_INTEGER = re.compile(r"%([\w.]+): i(?:32|64)\b(?! *\{[^}]*tt\.divisibility)")
_PTX_LOAD = re.compile(r"\bld\.global\S*?(?:\.v(\d+))?\.[bfsu](\d+)\s")
_PTX_ASYNC_COPY = re.compile(r"\bcp\.async\.c[ag]\.shared\S*\s+\[[^]]*\],\s*\[[^]]*\],\s*(\w+)")
_LOCATION = re.compile(r" loc\((?:[^()]|\([^()]*\))*\)|^#loc.*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Kernel:
    """One kernel at three stages: Inductor's Triton source, Triton's IR, and PTX."""

    name: str
    source: str
    ttir: str
    ptx: str

    @property
    def is_divisible(self) -> bool | None:
        """Flex attention's IS_DIVISIBLE, or None in a kernel that has none."""
        found = _IS_DIVISIBLE.search(self.source)
        return None if found is None else found[1] == "True"

    @property
    def arguments(self) -> int:
        return self._signature.count("%")

    @property
    def divisibility_hints(self) -> int:
        """How many arguments carry tt.divisibility."""
        return self._signature.count("tt.divisibility")

    @property
    def unhinted_integers(self) -> list[str]:
        """The integer arguments, such as sizes and strides, without tt.divisibility."""
        return _UNHINTED_INTEGER.findall(self._signature)

    @property
    def masked_loads(self) -> int:
        return sum(count > 1 for count in self._operand_counts("load"))

    @property
    def unmasked_loads(self) -> int:
        return self._operand_counts("load").count(1)

    @property
    def masked_stores(self) -> int:
        return sum(count > 2 for count in self._operand_counts("store"))

    @property
    def unmasked_stores(self) -> int:
        return self._operand_counts("store").count(2)

    @property
    def load_widths(self) -> Counter[int]:
        """How many PTX instructions read global memory, by their width in bits."""
        widths = Counter(int(lanes or 1) * int(bits) for lanes, bits in _PTX_LOAD.findall(self.ptx))
        widths.update(8 * int(size, 0) for size in _PTX_ASYNC_COPY.findall(self.ptx))
        return widths

    @property
    def _signature(self) -> str:
        found = _ENTRY.search(self.ttir)
        return found[0] if found else ""

    def _operand_counts(self, operation: str) -> list[int]:
        # The mask is the first optional operand of both tt.load and tt.store.
        uses = re.findall(rf"\btt\.{operation} (%[^\s,]+(?:, %[^\s,]+)*)", self.ttir)
        return [operands.count("%") for operands in uses]


def without_locations(ttir: str) -> str:
    """Locations name cache folders and line numbers, which would fill every diff."""
    return _LOCATION.sub("", ttir)


def evidence(kernels: Sequence[Kernel]) -> dict[str, Any]:
    """The totals over some kernels. `is_divisible` is true only if all that have it say so."""
    flags = [kernel.is_divisible for kernel in kernels if kernel.is_divisible is not None]
    widths = sum((kernel.load_widths for kernel in kernels), Counter[int]())
    return {
        "is_divisible": all(flags) if flags else None,
        "divisibility_hints": sum(kernel.divisibility_hints for kernel in kernels),
        "masked_loads": sum(kernel.masked_loads for kernel in kernels),
        "unmasked_loads": sum(kernel.unmasked_loads for kernel in kernels),
        "masked_stores": sum(kernel.masked_stores for kernel in kernels),
        "unmasked_stores": sum(kernel.unmasked_stores for kernel in kernels),
        "load_widths": {str(bits): widths[bits] for bits in sorted(widths)},
    }
