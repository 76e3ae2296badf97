"""What a compiler's API means, as data: facts on libraries, a built-in profile, the user's."""

import functools
import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from symlint.errors import SymlintError, nearest
from symlint.profiles.claims import Claim, claims_of
from symlint.profiles.names import Reference
from symlint.profiles.profile import Profile, read_profile

__all__ = ["Profile", "ProfileChoice"]

_UNDER_EVERY_PROFILE = ("sympy", "libraries")
_BUILT_IN = {"inductor": ("inductor", "aten"), "dace": ("dace",)}
_BASES = ("auto", "none", *_BUILT_IN)


@dataclass(frozen=True, slots=True)
class ProfileChoice:
    """The `profile` setting: a built-in profile, and the user's additions to it."""

    base: str = "auto"
    additions: str = "{}"
    """JSON, so that the choice can be hashed and be part of a cache key."""
    origin: str = field(default="", repr=False, compare=False)
    """The settings file, for messages."""

    @classmethod
    def from_setting(cls, value: object, origin: str) -> "ProfileChoice":
        additions = dict(value) if isinstance(value, dict) else {"extends": value}
        base = additions.pop("extends", "auto")
        if base not in _BASES:
            key = "profile.extends" if isinstance(value, dict) else "profile"
            raise SymlintError(
                f"{origin}: `{key}` is {base!r}, which is not a built-in profile; "
                f"did you mean {nearest(str(base), _BASES)!r}?"
            )
        read_profile(additions, origin)
        return cls(base, json.dumps(additions), origin)

    @property
    def has_additions(self) -> bool:
        return self.additions != "{}"

    def claims(self) -> list[Claim]:
        """The user's own names. A built-in profile serves many versions, which each lack some."""
        built_in = {claim.name for base in _BUILT_IN for claim in claims_of(_combine(base, "{}"))}
        own = claims_of(read_profile(json.loads(self.additions), self.origin))
        return [claim for claim in own if claim.name not in built_in]

    def resolve(self, package: str, imports: Callable[[str], bool]) -> Profile:
        """The profile of a top-level package. `imports` tells whether it imports a module."""
        return _combine(self.base_for(package, imports), self.additions)

    def base_for(self, package: str, imports: Callable[[str], bool]) -> str:
        """A compiler gets its own profile, whichever others it imports."""
        if self.base != "auto":
            return self.base
        own = (name for name in _BUILT_IN if package in _load(name)["packages"])
        used = (name for name in _BUILT_IN if imports(_load(name)["applies-to-importers-of"]))
        return next(own, None) or next(used, "none")


@functools.cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@functools.cache
def _combine(base: str, additions: str) -> Profile:
    merged: dict[str, Any] = {}
    names = (*_UNDER_EVERY_PROFILE, *_BUILT_IN.get(base, ()))
    for layer in (*map(_load, names), json.loads(additions)):
        for key, value in [*layer.items(), *_implied(layer).items()]:
            if isinstance(value, list):
                merged[key] = [*merged.get(key, []), *value]
            elif isinstance(value, dict):
                merged[key] = {**merged.get(key, {}), **value}
            else:
                merged[key] = value
    merged.pop("applies-to-importers-of", None)
    return read_profile(merged, f"the {base} profile")


def _implied(layer: dict[str, Any]) -> dict[str, Any]:
    """What follows from naming the replacements and the prover, so that users need not say it."""
    results = {"floor-div": "derived", "mod": "derived_size", "signed-mod": "derived"}
    returns = {layer[key].replace(":", "."): kind for key, kind in results.items() if key in layer}
    provers = [layer["prover"].replace(":", ".")] if "prover" in layer else []
    packages = [name.partition(".")[0] for name in (*returns, *provers)]
    prover = Reference.parse(layer["prover"]) if provers else None
    methods = [f"*.{prover.attributes[-1]}"] if prover and prover.attributes else []
    return {
        "returns": returns,
        "provers": provers + methods,
        "deliberate": [*returns, *provers],
        "packages": packages,
        "twins": {"sympy.Mod": layer["mod"]} if "mod" in layer else {},
    }
