"""Walk an autograd graph in Python. Torch's own engine asks the CUDA driver for its streams."""

from graphlib import TopologicalSorter
from typing import Any

import torch
from torch.autograd.graph import get_gradient_edge


def run_backward(
    outputs: Any, seeds: Any, _keep: bool, create_graph: bool, inputs: Any, *_: Any, **__: Any
) -> tuple[Any, ...]:
    """Stands in for `torch.autograd._engine_run_backward`, as `torch.autograd.grad` calls it."""
    gradients: dict[tuple[Any, int], Any] = {}

    def add(edge: Any, gradient: Any) -> None:
        node, slot = edge
        if node is None or gradient is None:
            return
        wanted = node._input_metadata[slot]
        gradient = gradient.sum_to_size(wanted.shape).to(wanted.dtype)
        earlier = gradients.get((node, slot))
        gradients[node, slot] = gradient if earlier is None else earlier + gradient

    roots = [get_gradient_edge(output)[:2] for output in outputs]
    with torch.set_grad_enabled(create_graph):
        for root, seed in zip(roots, seeds, strict=True):
            add(root, seed)
        for node in _users_first([node for node, _ in roots]):
            given = [gradients.get((node, slot)) for slot in range(len(node._input_metadata))]
            if node.next_functions and any(each is not None for each in given):
                # A node written in Python is applied; one written in C++ is called.
                results = getattr(node, "apply", node)(*given)
                results = results if isinstance(results, tuple) else (results,)
                for edge, result in zip(node.next_functions, _paired(node, results), strict=False):
                    add(edge, result)
    return tuple(gradients.get(get_gradient_edge(each)[:2]) for each in inputs)


def _paired(node: Any, results: tuple[Any, ...]) -> list[Any]:
    """A Python node returns a value for every argument, but has edges only for its tensors."""
    if not hasattr(node, "needs_input_grad"):
        return list(results)
    needed = (each for each, needs in zip(results, node.needs_input_grad, strict=False) if needs)
    return [None if target is None else next(needed) for target, _ in node.next_functions]


def _users_first(roots: list[Any]) -> list[Any]:
    sources: dict[Any, list[Any]] = {}
    while roots:
        if (node := roots.pop()) not in sources:
            sources[node] = [source for source, _ in node.next_functions if source is not None]
            roots += sources[node]
    return list(TopologicalSorter(sources).static_order())[::-1]
