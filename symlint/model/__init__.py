"""The questions that a rule may ask, about LibCST nodes. The answers come from symlint.semantic."""

from symlint.analysis.instance_checks import ClassTest
from symlint.analysis.named_classes import NamedClass, name_of_class
from symlint.analysis.uses import Sink, Use
from symlint.analysis.values import Value
from symlint.inference.callees import Role
from symlint.model.classes import Class, ClassQuestions
from symlint.model.kernels import KernelQuestions
from symlint.model.names import NameQuestions
from symlint.model.settings import SettingQuestions
from symlint.model.syntax import Code
from symlint.model.values import ValueQuestions

__all__ = [
    "Class",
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


class Model(NameQuestions, ValueQuestions, ClassQuestions, SettingQuestions, KernelQuestions):
    """One checked file, as its rules see it."""
