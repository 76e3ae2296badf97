"""Tell the compiler what a program's dynamic sizes are divisible by, as users are advised to."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

Facts = tuple[tuple[int, int, int], ...]
"""The position of a tensor among the arguments, a dimension, and a divisor of its size."""


def facts_of(arguments: Sequence[Any]) -> Facts:
    """Each size is divisible by the largest power of two that divides it here."""
    return tuple(
        (position, dimension, size & -size)
        for position, leaf in enumerate(tree_leaves(arguments))
        if isinstance(leaf, torch.Tensor)
        for dimension, size in enumerate(leaf.shape)
        if size and size % 2 == 0
    )


def hold_for(facts: Facts, arguments: Sequence[Any]) -> bool:
    leaves = tree_leaves(arguments)
    return all(leaves[at].size(dimension) % divisor == 0 for at, dimension, divisor in facts)


def stating(facts: Facts, function: Callable[..., Any]) -> Callable[..., Any]:
    # Dynamo would make the integers of a closure symbolic.
    constant_facts = torch.compiler.assume_constant_result(lambda: facts)

    def checked(*arguments: Any) -> Any:
        leaves = tree_leaves(arguments)
        for position, dimension, divisor in constant_facts():
            torch._check(leaves[position].size(dimension) % divisor == 0)
        return function(*arguments)

    return checked
