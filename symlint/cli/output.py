"""Where the report, the summary and the errors go."""

import importlib
import os
import sys
from pathlib import Path

from symlint.cli.console import Stream
from symlint.cli.naming import namer
from symlint.cli.options import TEXT_FORMATS, Options
from symlint.errors import SymlintError
from symlint.findings import Result
from symlint.report import summary
from symlint.report.view import View
from symlint.source.write import replace_atomically


class Output:
    def __init__(self, options: Options, cwd: Path) -> None:
        self._options = options
        self._cwd = cwd
        self.stdout = Stream(sys.stdout)
        self.stderr = Stream(sys.stderr)
        rewrites = (options.fix and not options.diff) or options.add_ignore is not None
        # Standard output then carries the rewritten source.
        self._reports = self.stderr if options.reads_stdin and rewrites else self.stdout
        self.view = View(namer("full", cwd), self.stderr.colour)
        """For what goes to standard error."""

    def report(self, result: Result, baselined: int) -> None:
        options = self._options
        view = self._report_view(options.output_format)
        self.emit(self._render(result, view))
        if options.output_format == "lintrunner":
            self.stderr.write(summary.notices(result, self.view))
            return
        if options.output_format == "github":
            self._append_job_summary(result, view)
        is_prose = options.output_format in TEXT_FORMATS and not options.output_file
        stream, view = (self._reports, view) if is_prose else (self.stderr, self.view)
        marks_fixes = options.output_format == "concise" and not options.statistics
        self.stderr.write(summary.failures(result, self.view))
        stream.write(summary.notices(result, view))
        stream.write(summary.outcome(result, view, baselined=baselined, marks_fixes=marks_fixes))

    def patch(self, result: Result) -> None:
        from symlint.report import diff

        view = self._report_view("diff")
        patch = diff.render(result, view)
        if self._options.output_file:
            self.emit(patch)
        elif self.stdout.is_terminal:
            self.emit(diff.for_terminal(patch, view))
        else:
            self.emit(diff.for_workflow_log(patch) if os.environ.get("GITHUB_ACTIONS") else patch)

    def remark(self, result: Result, closing: str) -> None:
        """For the actions that print no report: what went wrong, then what was done."""
        from symlint.report import concise

        self.stderr.write(concise.render(result, self.view) + summary.failures(result, self.view))
        self.stderr.write(summary.notices(result, self.view) + closing)

    def emit(self, report: str | bytes) -> None:
        if not (file := self._options.output_file):
            self._reports.write(report)
            return
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            data = report if isinstance(report, bytes) else report.encode()
            if file.is_file() and file.stat().st_nlink > 1:
                replace_atomically(file, data)  # Its other names keep their text.
            else:
                file.write_bytes(data)
        except OSError as error:
            raise SymlintError(f"cannot write {file}: {error.strerror}") from error

    def _report_view(self, output_format: str) -> View:
        colour = self._reports.colour and not self._options.output_file
        return View(namer(output_format, self._cwd), colour)

    def _render(self, result: Result, view: View) -> str:
        output_format = self._options.output_format
        if self._options.statistics:
            from symlint.report import statistics

            render = statistics.render_json if output_format == "json" else statistics.render
        else:
            render = importlib.import_module(f"symlint.report.{output_format}").render
        return render(result, view)

    def _append_job_summary(self, result: Result, view: View) -> None:
        from symlint.report import github

        if not (file := os.environ.get("GITHUB_STEP_SUMMARY")):
            return
        try:
            with open(file, "ab") as stream:
                room = github.SUMMARY_LIMIT - os.fstat(stream.fileno()).st_size
                stream.write(github.job_summary(result, view, room).encode())
        except OSError as error:
            notice = f"cannot write the job summary {file}: {error.strerror}"
            self.stderr.write(summary.notices(Result((), notices=(notice,)), self.view))
