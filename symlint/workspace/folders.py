"""Folders that may lie inside a project, but hold none of its own code."""

import re

ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
"""A folder that holds one of these is a virtual or a conda environment."""

_FOREIGN = re.compile(
    r"\..*|__pycache__|__pypackages__|node_modules|(site|dist)-packages|buck-out|bazel-.*"
    r"|third[-_]?party|3rd[-_]?party|_?vendor|_?vendored([-_].*)?"
)


def is_foreign(name: str) -> bool:
    """Whether a folder of this name holds tools' state, installed packages or vendored code."""
    return bool(_FOREIGN.fullmatch(name))
