"""Checks one file."""

import ast
import codecs
import re
import traceback
from dataclasses import replace
from functools import partial
from pathlib import Path

from symlint import catalogue
from symlint.catalogue import RuleInfo
from symlint.catalogue.selection import UNREADABLE_FILE
from symlint.engine.gaps import WatchedResolver, misses_a_file
from symlint.engine.importers import Package
from symlint.engine.job import Analysis
from symlint.engine.outcome import Outcome
from symlint.findings import Finding, Span
from symlint.inference.expressions import Inference
from symlint.model import Model
from symlint.profiles import Profile
from symlint.profiles.names import is_within
from symlint.rule import Report, Rule
from symlint.source import TOO_DEEP, SourceError
from symlint.suppressions.comments import UNUSED_SUPPRESSION
from symlint.suppressions.verdicts import apply_suppressions
from symlint.syntax.nodes import Definition
from symlint.syntax.outline import Outline
from symlint.syntax.scopes import Module
from symlint.workspace.dependencies import Dependencies
from symlint.workspace.files import Workspace

_SOURCE_LINES = 8
_LONGEST_PREVIEW = 200
_CONFLICT_MARKER = re.compile(rb"(?:<{7}|>{7}|\|{7})(?: |$)")


def check_file(workspace: Workspace, path: str, analysis: Analysis) -> Outcome:
    dependencies, location = Dependencies(workspace, path), workspace.locate(path)

    try:
        module = workspace.load(path)
        package = Package(dependencies, path, location, analysis.search_path)
        imports = partial(package.imports, module.source.data)
        profile = analysis.profile.resolve(package.module, imports)
        if is_within(location.name, profile.generated):
            return Outcome(records=dependencies.records(), is_generated=True)
        return _FileCheck(module, package, dependencies, analysis).run(profile)
    except OSError as error:
        return _unreadable(path, analysis, SourceError(f"cannot be read: {error.strerror}"))
    except SourceError as error:
        text = workspace.read_or_empty(path).removeprefix(codecs.BOM_UTF8).splitlines()
        cause = _conflict(text) or error
        lines = tuple(line.decode(errors="replace") for line in text[cause.line - 1 : cause.line])
        return replace(_unreadable(path, analysis, cause, lines), records=[])
    except RecursionError:
        return _unreadable(path, analysis, SourceError(TOO_DEEP))
    except Exception as error:
        return Outcome(failures=(_describe(error, "the engine"),))


def _unreadable(
    path: str, analysis: Analysis, error: SourceError, lines: tuple[str, ...] = ()
) -> Outcome:
    rule = catalogue.BY_CODE[UNREADABLE_FILE]
    span = Span(error.line, error.column, error.line, error.column + 1)
    finding = Finding(
        Path(path), span, rule.code, rule.name, "error", str(error), source_lines=lines
    )
    return Outcome((finding,) * (rule.code in analysis.rules))


def _conflict(lines: list[bytes]) -> SourceError | None:
    """The first of git's markers. A line of `=` alone may as well underline a docstring's title."""
    numbers = (number for number, line in enumerate(lines, 1) if _CONFLICT_MARKER.match(line))
    line = next(numbers, None)
    return SourceError("the file has an unresolved merge conflict", line) if line else None


def _describe(error: Exception, culprit: str) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}:{place.lineno}"
    return f"{culprit} crashed: {type(error).__name__}: {error} ({where})"


class _FileCheck:
    def __init__(
        self, module: Module, package: Package, dependencies: Dependencies, analysis: Analysis
    ) -> None:
        self._module = module
        self._package = package
        self._analysis = analysis
        self._dependencies = dependencies
        self._failures: list[str] = []
        self._notices: set[str] = set()
        self._unprofiled = ""
        self._judged = set(analysis.rules)
        self._resolvers: list[WatchedResolver] = []
        self._covered: list[Finding] = []

    def run(self, profile: Profile) -> Outcome:
        module, resolvers = self._module, self._resolvers
        findings = self._run_rules(profile) if module.source.tree.body else []
        doubt = self._doubt(profile)
        has_gap = any(resolver.unresolved or resolver.misses_a_name() for resolver in resolvers)
        records = self._dependencies.records()
        if has_gap or misses_a_file(records):
            self._judged &= {UNUSED_SUPPRESSION}  # A misspelt comment is at fault in any case.
        judged = frozenset(self._judged)
        findings = apply_suppressions(
            Path(module.path), module.source, findings, judged, covered=self._covered, doubt=doubt
        )
        complete = frozenset() if doubt else judged - {f.code for f in self._covered}
        return Outcome(
            findings=tuple(findings),
            notices=tuple(sorted(self._notices)),
            failures=tuple(self._failures),
            records=None if self._failures else records,
            complete=complete,
            unprofiled=self._unprofiled,
        )

    def _doubt(self, profile: Profile) -> str:
        """What another run may have that this one lacks, and that may make a comment needed."""
        if absent := [name for resolver in self._resolvers for name in resolver.absent_packages]:
            return f"once `{min(absent)}` can be read"
        choice = self._analysis.profile
        is_chosen = choice.base != "auto" or choice.has_additions
        return "" if is_chosen or profile.replacements else "under a compiler's profile"

    def _model(self, profile: Profile, outline: Outline) -> Model:
        module, analysis = self._module, self._analysis
        folders = [[str(f) for f in path] for path in (analysis.search_path, analysis.environments)]
        resolver = WatchedResolver(self._dependencies, profile, folders[0], folders[1], module)
        self._resolvers.append(resolver)
        return Model(Inference(module, outline, resolver, profile), analysis.observed)

    def _run_rules(self, profile: Profile) -> list[Finding]:
        outline = Outline(self._module.source.tree)
        model = self._model(profile, outline)
        found: dict[tuple[str, ast.AST], Finding] = {}
        covered: dict[ast.AST, str] = {}
        for info in catalogue.RULES:
            is_whole = info.code in self._analysis.rules
            is_selected = is_whole or info.part in self._analysis.rules
            visitor = catalogue.visitor(info) if is_selected else None
            if visitor is None or not self._is_equipped(info, visitor, profile):
                continue
            try:
                for report in visitor(model).run(is_whole=is_whole):
                    key = info.code, model.site(report.code)
                    if key not in found:
                        found[key] = self._finding(info, report, model)
                    covered.update(dict.fromkeys(map(model.site, report.covers), info.code))
            except RecursionError:
                raise
            except Exception as error:
                self._failures.append(_describe(error, f"{info.code} ({info.name})"))
                self._judged.discard(info.code)
                # Inference was cut off halfway, so the other rules get a fresh one.
                model.context.dismantle()
                model = self._model(profile, outline)
        for package in model.context.resolver.unresolved:
            self._notices.add(
                f"`{package}` was not found, so only the profile's own facts about it were used. "
                "Activate the environment that has it, or pass --python or --search-path."
            )
        model.context.dismantle()
        self._covered = [f for (code, node), f in found.items() if covered.get(node, code) != code]
        return [f for (code, node), f in found.items() if covered.get(node, code) == code]

    def _is_equipped(self, info: RuleInfo, visitor: type[Rule], profile: Profile) -> bool:
        if not visitor.needs or any(getattr(profile, name) for name in visitor.needs):
            return True
        self._judged.discard(info.code)
        if not profile.replacements:
            self._unprofiled = self._unprofiled or self._package.label
        return False

    def _finding(self, info: RuleInfo, report: Report, model: Model) -> Finding:
        source, node = self._module.source, model.site(report.code)
        assert isinstance(node, (ast.expr, ast.stmt, ast.pattern))
        span, expression = source.span(node), ""
        if isinstance(node, Definition):
            span, expression = _name_span(source.lines[span.line - 1], span, node.name), node.name
        fixer, notes, advice = report.fixer, report.notes, report.help
        if fixer and fixer.preview and not advice:
            preview = fixer.preview
            is_long = len(preview) > _LONGEST_PREVIEW
            advice = f"write `{preview[:_LONGEST_PREVIEW]}{'...' * is_long}`"
        if fixer and fixer.obstacle:
            notes = (*notes, f"no fix: {fixer.obstacle}")
        lines = source.lines[span.line - 1 : min(span.end_line, span.line + _SOURCE_LINES - 1)]
        return Finding(
            path=Path(self._module.path),
            span=span,
            code=info.code,
            rule=info.name,
            severity=report.severity,
            message=report.message,
            notes=notes,
            help=advice,
            fix=fixer.build() if fixer else None,
            source_lines=tuple(line.rstrip("\r\n") for line in lines),
            scope=model.context.locator.scope_around(node).path,
            expression=expression or ast.unparse(node),
            cause=report.cause,
        )


def _name_span(line: str, definition: Span, name: str) -> Span:
    found = re.compile(rf"\b(?:def|class)\s+({re.escape(name)})").search(
        line, definition.column - 1
    )
    start, end = found.span(1) if found else (definition.column - 1, len(line.rstrip()))
    return Span(definition.line, start + 1, definition.line, end + 1)
