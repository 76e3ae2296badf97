"""A cached function that reads an option keeps its answer after the option changes."""

from runtime_check.errors import Unsupported
from runtime_check.results import Outcome
from runtime_check.scenario import Probe

_PRODUCT = (16, 16, 32768)  # M, N and K: a long K can be split in many ways.
_HIGH_LIMIT, _LOW_LIMIT = 10, 2


def _run(_: str) -> Outcome:
    from torch._inductor import config, utils

    if not hasattr(utils, "get_k_splits"):
        raise Unsupported("this torch has no get_k_splits")

    def splits(limit: int) -> int:
        with config.patch({"triton.num_decompose_k_splits": limit}):
            return len(utils.get_k_splits(*_PRODUCT))

    first, lowered = splits(_HIGH_LIMIT), splits(_LOW_LIMIT)
    if first <= _LOW_LIMIT:
        raise Unsupported(f"get_k_splits gives {first} splits, too few to show a stale one")
    facts = {"splits at first": first, f"splits once the limit is {_LOW_LIMIT}": lowered}
    if hasattr(utils.get_k_splits, "cache_clear"):
        utils.get_k_splits.cache_clear()
        facts["splits after cache_clear()"] = splits(_LOW_LIMIT)
    fault = f"get_k_splits returns {lowered} splits after its limit is lowered to {_LOW_LIMIT}"
    return Outcome(fault=fault if lowered > _LOW_LIMIT else None, facts=facts)


STALE_CACHE = Probe("stale-config-cache", _run)
