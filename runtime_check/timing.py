"""Statistics of interleaved timing rounds."""

import statistics
from dataclasses import dataclass

ROUNDS = 9
# Two processes that run the same kernel can differ by more than the rounds of either do.
NOISE_FLOOR = 0.03


@dataclass(frozen=True)
class Timing:
    rounds: tuple[float, ...]
    """The median of each round, in milliseconds."""

    @property
    def median(self) -> float:
        return statistics.median(self.rounds)

    @property
    def spread(self) -> float:
        """The interquartile range of the rounds."""
        low, _, high = statistics.quantiles(self.rounds, method="inclusive")
        return high - low

    def ratio_to(self, baseline: "Timing") -> float | None:
        """This time over the baseline's, or None where the difference is inside the noise."""
        noise = max(self.spread + baseline.spread, NOISE_FLOOR * baseline.median)
        if abs(self.median - baseline.median) <= noise:
            return None
        return self.median / baseline.median

    def compared_with(self, baseline: "Timing", name: str) -> str:
        ratio = self.ratio_to(baseline)
        if ratio is None:
            return f"within the noise of {name}"
        if ratio < 1:
            return f"{1 / ratio:.2f}x as fast as {name}"
        return f"{ratio - 1:.1%} slower than {name}"

    def __str__(self) -> str:
        return f"{self.median:.3f} ± {self.spread:.3f}"
