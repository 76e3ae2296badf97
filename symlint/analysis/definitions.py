"""Whether the sources being read have what a profile names, as releases of a compiler differ."""

import os

from symlint.inference import types as t
from symlint.inference.context import Context, once_per_file
from symlint.profiles.names import Reference
from symlint.syntax.scopes import Scope
from symlint.workspace.imports import find_module
from symlint.workspace.names import may_define


@once_per_file
def is_missing(cx: Context, reference: Reference) -> bool:
    """False where the sources are not there to be read, and the profile is all that is known."""
    path = _file_of(cx, reference.module)
    if path is None:
        # A package with none of the profile's modules is a part of a checkout, and shows nothing.
        package = reference.module.partition(".")[0]
        named = filter(None, (*cx.profile.replacements, cx.profile.prover))
        return any(_file_of(cx, r.module) for r in named if r.module.partition(".")[0] == package)
    is_submodule = _file_of(cx, reference.imported) is not None
    if not is_submodule and not cx.dependencies.ask(may_define, path, reference.name):
        return True
    cls = receiver_class(cx, reference)
    return (
        cls is not None
        and cx.hierarchy.has_plain_ancestry(cls)
        and not any(
            cx.hierarchy.has_member(cls, n) for n in (member_name(reference), "__getattr__")
        )
    )


def member_name(reference: Reference) -> str:
    return reference.dotted.rpartition(".")[2]


def receiver_type(cx: Context, reference: Reference) -> t.Type:
    """For `V.graph.sizevars.known`, the type that the profile gives to `sizevars`."""
    owner = reference.dotted.rpartition(".")[0]
    return cx.profile_type(t.Named(owner, is_member=True)) if reference.attributes else t.NEVER


def receiver_class(cx: Context, reference: Reference) -> Scope | None:
    found = receiver_type(cx, reference)
    return next((atom.cls for atom in found if isinstance(atom, t.Instance)), None)


def definition_of(cx: Context, reference: Reference) -> Scope | None:
    """The function or the method, if its source is read."""
    if cls := receiver_class(cx, reference):
        classes = cx.hierarchy.ancestry(cls).classes
        found = [method for each in classes for method in each.definitions(member_name(reference))]
    else:
        found = cx.resolver.definitions(cx.resolver.dotted(reference.dotted))
    return next((scope for scope in found if scope.is_function), None)


def _file_of(cx: Context, module: str) -> str | None:
    """Unlike the resolver, this looks into the modules that the profile calls opaque."""
    first, *rest = module.split(".")
    package = cx.resolver.module_named(cx.module, first)
    path = package.path if isinstance(package, t.Namespace) else ""
    for part in rest:
        folder = path.removesuffix(f"{os.sep}__init__.py")
        if not folder or folder.endswith(".py"):
            return None
        path = cx.dependencies.ask(find_module, folder, part)
    return path if path.endswith(".py") else None
