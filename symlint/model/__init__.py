"""The questions that several rules ask, about the nodes of either tree."""

from symlint.analysis.instance_checks import ClassTest
from symlint.analysis.named_classes import NamedClass, name_of_class
from symlint.analysis.uses import Sink, Use
from symlint.analysis.values import Value
from symlint.inference.callees import Role
from symlint.model.questions import Code, Model

__all__ = [
    "ClassTest",
    "Code",
    "Model",
    "NamedClass",
    "Role",
    "Sink",
    "Use",
    "Value",
    "name_of_class",
]
