"""symlint's fixes of the installed torch."""

import ast
import multiprocessing
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import symlint
from runtime_check.changes.change_set import ChangeSet, Edit, Variant
from runtime_check.changes.diffs import Block, changed_blocks
from runtime_check.errors import VerifyError
from runtime_check.wording import counted

_OPERATORS = (ast.BinOp, ast.Compare, ast.BoolOp, ast.UnaryOp, ast.AugAssign)


@dataclass
class Fixes(ChangeSet):
    findings: Sequence[symlint.Finding]
    """One for each edit."""
    select: Sequence[str] | None
    unsafe: bool
    jobs: int
    fixed_texts: dict[Variant, bytes] = field(default_factory=dict)
    """By the fixes of one file that they hold."""

    def text(self, path: PurePosixPath, variant: Variant) -> bytes | None:
        chosen = self.edits_in(path) & variant
        if chosen and chosen not in self.fixed_texts:
            self.prepare([chosen])
        return self.fixed_texts[chosen] if chosen else self.originals[path]

    def prepare(self, variants: Iterable[Variant]) -> None:
        by_file = [self.edits_in(path) for path in self.originals]
        wanted = {own & variant for variant in variants for own in by_file}
        if not (
            missing := [chosen for chosen in wanted if chosen and chosen not in self.fixed_texts]
        ):
            return
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(min(self.jobs, len(missing)), context) as pool:
            running = {
                chosen: pool.submit(
                    _fixed,
                    [self.findings[number] for number in sorted(chosen)],
                    self.select,
                    unsafe=self.unsafe,
                    is_whole_file=chosen in by_file,
                )
                for chosen in missing
            }
            self.fixed_texts |= {chosen: future.result() for chosen, future in running.items()}


def from_symlint(
    package: Path, *, select: Sequence[str] | None, unsafe: bool, jobs: int
) -> ChangeSet:
    try:
        result = _complete(symlint.check([package], select=select, isolated=True, jobs=jobs))
    except symlint.SymlintError as error:
        raise VerifyError(str(error)) from error
    findings = [
        each for each in result.findings if each.fix and (unsafe or each.fix.safety == "safe")
    ]
    paths = [PurePosixPath(each.path.relative_to(package.parent).as_posix()) for each in findings]
    originals = {path: (package.parent / path).read_bytes() for path in paths}
    kind = "safe and unsafe" if unsafe else "safe"
    rules = f" for {', '.join(select)}" if select else ""
    title = f"symlint's {kind} fixes{rules} ({len(findings)} in {counted(len(originals), 'file')})"
    unplaced = [
        Edit(path, each.span.line, each.code, range(0), _operands(each.expression))
        for path, each in zip(paths, findings, strict=True)
    ]
    fixes = Fixes(title, package, originals, unplaced, (), findings, select, unsafe, jobs)
    fixes.prepare([fixes.everything])
    blocks = {
        path: changed_blocks(original, fixes.text(path, fixes.everything))
        for path, original in originals.items()
    }
    fixes.edits = [
        Edit(edit.path, edit.line, edit.code, _new_lines(each, blocks[edit.path]), edit.operands)
        for edit, each in zip(unplaced, findings, strict=True)
    ]
    return fixes


def _fixed(
    findings: list[symlint.Finding],
    select: Sequence[str] | None,
    *,
    unsafe: bool,
    is_whole_file: bool,
) -> bytes:
    """A whole file is fixed as `symlint --fix` would, with whatever later rounds add."""
    file, only = findings[0].path, None if is_whole_file else findings
    result = _complete(symlint.fix([file], select=select, unsafe=unsafe, isolated=True, only=only))
    return result.changes[0].after if result.changes else file.read_bytes()


def _complete(result: symlint.Result) -> symlint.Result:
    if result.failures:
        causes = "".join(f"\n  {each.path}: {each.message}" for each in result.failures)
        raise VerifyError(f"symlint failed, so its fixes are incomplete:{causes}")
    return result


def _new_lines(finding: symlint.Finding, blocks: Sequence[Block]) -> range:
    def moved(line: int) -> range:
        shift = 0
        for old, new in blocks:
            if line - 1 in old and len(old) != len(new):
                return range(new.start + 1, new.stop + 1)
            if old.stop < line:
                shift = new.stop - old.stop
        return range(line + shift, line + shift + 1)

    return range(moved(finding.span.line).start, moved(finding.span.end_line).stop)


def _operands(expression: str) -> tuple[str, ...]:
    """`n` and `x.size` for `(n + 1) // x.size`. They are still there after the fix."""

    def leaves(node: ast.AST) -> Iterator[ast.expr]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, _OPERATORS):
                yield from leaves(child)
            elif isinstance(child, ast.expr) and not isinstance(child, ast.Constant):
                yield child

    try:
        statement = ast.parse(expression).body[0]
    except (SyntaxError, IndexError):
        return ()
    node = statement.value if isinstance(statement, ast.Expr) else statement
    return tuple(map(ast.unparse, leaves(node))) if isinstance(node, _OPERATORS) else ()
