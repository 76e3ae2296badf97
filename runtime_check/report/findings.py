"""What a reader wants first: what got worse and why, what got better, and what never ran."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from runtime_check.results import CHANGES, Assessment, Change, EditResult, Lead, Run
from runtime_check.wording import counted, listed

_MOST_CAUSES = 10
_MOST_PROGRAMS = 3
_MOST_FILES = 12
_LOST = ("no result in", "the process died", "out of memory")


class Line(NamedTuple):
    depth: int
    text: str


class Section(NamedTuple):
    title: str
    lines: list[Line]


def totals(run: Run) -> str:
    if not run.programs:
        return ""
    counts = Counter(program.assessment.change for program in run.programs)
    shares = ", ".join(
        f"{counts[each]} {each}" for each in CHANGES if counts[each] or each == "worse"
    )
    text = f"{counted(len(run.programs), 'program')}: {shares}."
    reached = sum(edit.reached != "no" for edit in run.edits)
    text += f" {reached} of {counted(len(run.edits), 'edit')} ran."
    if run.verified:
        text += f" verified.diff holds {run.verified.count}."
    return text


def sections(run: Run) -> list[Section]:
    if not run.programs:
        return []
    found = [
        Section("Worse", list(_by_cause(run, "worse"))),
        Section("Better", list(_by_cause(run, "better"))),
        Section(
            "Edits that never ran", list(_by_file([e for e in run.edits if e.reached == "no"]))
        ),
        Section("Other code, with no sign of a loss", list(_by_cause(run, "changed", named=0))),
        Section("Not compared", list(_not_compared(run))),
        Section("Lost on dynamic sizes, in the unchanged torch", list(_leads(run.trace))),
    ]
    return [section for section in found if section.lines]


def _by_cause(run: Run, change: Change, named: int = _MOST_PROGRAMS) -> Iterator[Line]:
    groups: dict[str, dict[str, Assessment]] = defaultdict(dict)
    for program in run.programs:
        if program.assessment.change == change:
            # The edits that do this by themselves, or else all that take part.
            own = [each for each in program.causes if each.programs[program.name].change == change]
            cause = listed(list(dict.fromkeys(map(_named, own or program.causes))))
            groups[cause or "No single cause found"][program.name] = program.assessment
    if change == "worse":
        # Such an edit is left out of verified.diff, and the reader should learn why.
        shown = {name for group in groups.values() for name in group}
        for edit in run.edits:
            for name, effect in edit.programs.items():
                if effect.change == "worse" and name not in shown:
                    groups[f"{_named(edit)}, without some of the other edits"][name] = effect
    ranked = sorted(
        groups.items(), key=lambda item: (-max(map(_breaks, item[1].values())), -len(item[1]))
    )
    for cause, programs in ranked[:_MOST_CAUSES]:
        names = sorted(programs, key=lambda name: not _breaks(programs[name]))
        yield Line(1, f"{cause}: {counted(len(names), 'program') if named else listed(names)}")
        for name in names[:named]:
            yield Line(2, f"{name}: {listed(programs[name].reasons, '; ', most=4)}")
        if named and (rest := names[named:]):
            yield Line(2, f"Also {listed(rest)}")
    if len(ranked) > _MOST_CAUSES:
        yield Line(1, f"And {len(ranked) - _MOST_CAUSES} more causes, which --json has")


def _by_file(edits: Sequence[EditResult]) -> Iterator[Line]:
    lines: dict[str, dict[int, None]] = defaultdict(dict)
    for edit in edits:
        lines[edit.path][edit.line] = None
    for path in list(lines)[:_MOST_FILES]:
        yield Line(1, f"{path}:{listed(list(lines[path]), most=8)}")
    if len(lines) > _MOST_FILES:
        yield Line(
            1, f"And others in {counted(len(lines) - _MOST_FILES, 'file')}, which --json has"
        )


def _not_compared(run: Run) -> Iterator[Line]:
    """Programs that torch rejects with an error are routine, and only counted."""
    groups = defaultdict(list)
    for program in run.programs:
        change, reasons = program.assessment.change, program.assessment.reasons
        if change == "unstable" or (change == "unavailable" and reasons[0].startswith(_LOST)):
            groups[f"{change}, {reasons[0]}"].append(program.name)
    for reason, names in groups.items():
        yield Line(1, f"{listed(names, most=8)}: {reason}")


def _leads(leads: Sequence[Lead] | None) -> Iterator[Line]:
    if leads is None:
        return
    costly = [lead for lead in leads if lead.matters]
    for lead in costly[:_MOST_CAUSES]:
        yield Line(1, "{path}:{line} ({kind}): {example}".format_map(lead.event))
        changed = [(name, each) for name, each in lead.programs.items() if each.change != "same"]
        for name, effect in changed[:_MOST_PROGRAMS]:
            yield Line(2, f"With the other answer, {name}: {listed(effect.reasons, '; ', most=4)}")
        for advice in lead.event["advice"][:_MOST_PROGRAMS]:
            yield Line(2, f"If it always holds: {advice['check']}")
    verdicts = Counter(lead.matters for lead in leads)
    yield Line(
        1,
        f"{counted(len(leads), 'event')}, all in --json: {verdicts[True]} changed the code, "
        f"{verdicts[False]} did not, and {verdicts[None]} not tried",
    )


def _named(edit: EditResult) -> str:
    return edit.place + (f" ({edit.code})" if edit.code else "")


def _breaks(assessment: Assessment) -> bool:
    return assessment.fails_when_run or assessment.traceback is not None
