"""
## What it finds
A function under `functools.cache` or `lru_cache` whose own body reads an option of the compiler or
of a backend's own `config` module, `V.graph` or `V.kernel`.

It passes over a cache that does not outlive what it reads, or that someone empties: a nested
function, a method that is keyed on `self`, a function under `@clear_on_fresh_cache`, and one whose
`cache_clear` is mentioned anywhere in the tree. A function that extends `sys.path` is meant to run
once, and is passed over too. The functions that it calls are not followed.

## Why it matters
The cache's key is the arguments alone. The first caller's options, or the first graph's symbols,
decide the answer for the rest of the process, so `config.patch` and `torch.compile(options=...)`
silently stop working. Inductor's `get_k_splits` kept returning 8 splits after its limit was lowered
to 2.

## Example
```python
import functools

from torch._inductor import config


@functools.cache
def splits_of(length):
    return [2**n for n in range(config.triton.num_decompose_k_splits) if length >= 2**n]
```

## Use instead
```python
import functools

from torch._inductor import config


def splits_of(length):
    return _splits_of(length, config.triton.num_decompose_k_splits)


@functools.cache
def _splits_of(length, limit):
    return [2**n for n in range(limit) if length >= 2**n]
```
"""

import libcst as cst

from symlint.rule import Rule, Screen
from symlint_rules.cache_ignores_config.ambient import StaleCache, stale_cache

_MOST_NOTES = 3


class Visitor(Rule):
    needs = ("config_modules", "ambient_state")

    @Screen(
        cst.Name,
        cst.Attribute,
        names=lambda model: model.profile.caches.last_names,
        where=stale_cache,
    )
    def decorator(self, _: cst.Name | cst.Attribute, found: StaleCache) -> None:
        model, (function, reads) = self.model, found
        lines = {model.quote(read): model.line(read) for read in reversed(reads)}
        first = sorted(lines, key=lines.__getitem__)[:_MOST_NOTES]
        self.report(
            function.node,
            f"`{function.name}` is cached, but reads {first[0]}, which is not in the cache's key",
            severity="warning",
            notes=[f"{read} is read on line {lines[read]}" for read in first],
            help="read it in the caller and pass it as an argument, or clear the cache",
        )
