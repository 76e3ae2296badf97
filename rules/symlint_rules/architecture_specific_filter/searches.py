"""Searches of a name for a token that one architecture alone has."""

import ast

from symlint.inference import types as t
from symlint.model import Model
from symlint.syntax.nodes import string_literal
from symlint_rules.architecture_specific_filter.architectures import is_confined_to

_METHODS = ("startswith", "endswith", "find", "search", "match", "fullmatch")
_GLOBS = ("fnmatch.fnmatch", "fnmatch.fnmatchcase", "fnmatch.filter")
NAMES = _METHODS + _GLOBS


def unguarded_token(model: Model, node: ast.Compare | ast.Call) -> str | None:
    """`"token" in name`, `name.find("token")` or `fnmatch(name, "*token*")` on any GPU."""
    match node:
        case ast.Compare(pattern, [_], [searched]):
            pass
        case ast.Call(searched, [_, pattern]) if model.qualified_name(searched) in _GLOBS:
            pass
        case ast.Call(ast.Attribute(searched), [pattern, *_]):
            compiled = [v for v in model.values_behind(searched) if model.calls(v, "re.compile")]
            pattern = next(iter(model.operands(compiled[0]) if compiled else ()), pattern)
        case _:
            return None
    cx = model.context
    items = [item for value in model.values_behind(pattern) for item in model.items(value)]
    texts = [string_literal(value) or "" for item in items for value in model.values_behind(item)]
    for token, architecture in model.profile.architecture_tokens.items():
        if any(token in text for text in texts) and not is_confined_to(cx, node, architecture):
            atoms = cx.type_of(
                searched, weak_evidence=False
            )  # `"token" in options` searches no name.
            if not any(isinstance(atom, (t.Collection, t.Tuple, t.Mapping)) for atom in atoms):
                return token
    return None
