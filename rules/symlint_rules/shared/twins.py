"""What SYM105 and SYM204 share: the places that name a class of which the compiler has a twin."""

from collections.abc import Callable

import libcst as cst

from symlint.model import Code, Model
from symlint.rule import Screen


def _names(model: Model) -> list[str]:
    return [name.rpartition(".")[2] for name in model.profile.twins]


def _packages(model: Model) -> set[str]:
    return {name.partition(".")[0] for name in model.profile.twins}


def screens(question: Callable[[Model, Code], object]) -> tuple[Screen, ...]:
    def asked(model: Model, code: Code) -> object:
        return model.foreign_class(code) and question(model, code)

    return tuple(
        Screen(kind, names=_names, words=_packages, question=asked)
        for kind in (cst.Attribute, cst.Name)
    )
