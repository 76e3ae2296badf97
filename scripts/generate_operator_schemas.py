"""Write symlint/profiles/aten.toml from the schemas of the installed torch's operators."""

import json
import re
from collections import defaultdict
from pathlib import Path

import torch

PROFILE = Path(__file__).resolve().parent.parent / "symlint" / "profiles" / "aten.toml"
_HEAD = """\
# Written by scripts/generate_operator_schemas.py, from torch {version}.
# For each operator, which of its arguments reach a lowering as symbols. "unknown" is any other.

[schemas]
"""


def _type_of(schema: torch.FunctionSchema, argument: torch.Argument) -> str:
    # Only the text of a schema tells `SymInt` from `int`.
    found = re.search(rf"\bSymInt(\[\d*\])?\?? {argument.name}\b", str(schema))
    return "unknown" if not found else "list[int | expr]" if found[1] else "int | expr"


def _schemas() -> dict[str, list[str]]:
    """An argument counts if it is symbolic in every overload that has a number there."""
    overloads = defaultdict(list)
    for schema in torch._C._jit_get_all_schemas():
        namespace, _, name = schema.name.partition("::")
        if namespace in ("aten", "prims") and "Tensor" in str(schema):
            positional = [(schema, each) for each in schema.arguments if not each.kwarg_only]
            overloads[f"torch.ops.{namespace}.{name}"].append(positional)
    found = {}
    for operator, signatures in sorted(overloads.items()):
        types = []
        for position in range(max(map(len, signatures))):
            arguments = (each[position] for each in signatures if position < len(each))
            kinds = {_type_of(*each) for each in arguments if "int" in str(each[1].type)}
            types.append(kinds.pop() if len(kinds) == 1 else "unknown")
        while types[-1:] == ["unknown"]:
            types.pop()
        if types:
            found[operator] = types
    return found


def main() -> None:
    lines = (f'"{operator}" = {json.dumps(types)}\n' for operator, types in _schemas().items())
    version = torch.__version__.partition("+")[0]
    PROFILE.write_text(_HEAD.format(version=version) + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
