"""Which edits each program was seen to run."""

from collections import defaultdict
from collections.abc import Sequence

from runtime_check.changes.change_set import Edit, Variant
from runtime_check.programs.laboratory import Reply
from runtime_check.results import Reached


class Sightings:
    def __init__(self, edits: Sequence[Edit]) -> None:
        self._edits = edits
        self._by_program: dict[str, dict[int, bool]] = defaultdict(dict)
        """Each edit that ran, with whether it saw a symbol."""
        self._shared: set[int] = set()
        """While torch was imported and warmed up, which every program depends on."""

    def note(self, program: str, watched: Reply) -> None:
        reached = self._by_program[program]
        self._shared.update(watched.get("reached_before", ()))
        for edit, saw_symbol in watched.get("reached", ()):
            reached[edit] = reached.get(edit) or saw_symbol

    def suspects(self, program: str) -> list[Variant]:
        """Those that saw a symbol, those that ran and fix no operator, and all that ran."""
        reached = self._by_program[program]
        # On plain numbers, a fixed operator should do what it did.
        return [
            frozenset(edit for edit in reached if reached[edit]),
            frozenset(edit for edit in reached if not self._edits[edit].operands),
            frozenset(reached) | self._shared,
        ]

    def of(self, edit: int) -> Reached:
        sightings = [each[edit] for each in self._by_program.values() if edit in each]
        if any(sightings):
            return "symbolic"
        return "yes" if sightings or edit in self._shared else "no"
