"""The change to verify: symlint's fixes, a patch, or a working tree against a revision."""

from runtime_check.changes.change_set import ChangeSet
from runtime_check.changes.diffs import unified_diff
from runtime_check.changes.fixes import from_symlint
from runtime_check.changes.patch import from_patch
from runtime_check.changes.revision import from_revision

__all__ = ["ChangeSet", "from_patch", "from_revision", "from_symlint", "unified_diff"]
