"""As much of torch as the tracer looks at, on real sympy, and a backend that is built on it."""

import json
import os
import subprocess
import sys
import textwrap
from types import SimpleNamespace

from command_line import REPOSITORY

COMMAND = [sys.executable, "-m", "runtime_check.trace"]
FILES = {
    "torch/__init__.py": '__version__ = "0.1"',
    "torch/_guards.py": """
        class TracingContext:
            try_get = staticmethod(lambda: None)
            extract_stack = staticmethod(list)
    """,
    "torch/utils/_sympy/functions.py": """
        import sympy

        class Mod(sympy.Function):
            is_integer = True

            @classmethod
            def eval(cls, a, b):
                return a % b if a.is_number and b.is_number else None

        class FloorDiv(sympy.Function):
            is_integer = True

            @classmethod
            def eval(cls, a, b):
                return a // b if a.is_number and b.is_number else None

        PythonMod = Mod
    """,
    "torch/fx/experimental/symbolic_shapes.py": """
        import logging
        from types import SimpleNamespace

        import sympy
        import torch._guards
        import torch.utils._sympy.functions

        log = logging.getLogger(__name__)

        class ShapeEnv:
            def __init__(self):
                self.backed_var_to_val, self.var_to_sources, self.var_to_range = {}, {}, {}
                self.guards, self.replacements, self.num_deferred_runtime_asserts = [], {}, 0
                self.co_fields = {"co_name": "model", "co_filename": "m.py", "co_firstlineno": 3}
                self.questions = []

            def symbol(self, name, value=None, source=None):
                symbol = sympy.Symbol(name, integer=True, positive=True)
                self.var_to_range[symbol] = None
                if value is not None:
                    self.backed_var_to_val[symbol] = sympy.Integer(value)
                self.var_to_sources[symbol] = [SimpleNamespace(name=source)] * bool(source)
                return symbol

            def guard_or_defer_runtime_assert(self, fact, message):
                log.warning("added a guard")
                self.guards.append(fact)

            def _maybe_evaluate_static(self, claim):
                self.questions.append(claim)
                answer = claim.xreplace(dict.fromkeys(self.guards, sympy.true))
                answer = answer.replace(lambda part: part.is_Mul, sympy.expand)
                return None if answer.free_symbols else answer

            def guard(self, claim):
                raise self._make_data_dependent_error(claim, claim)

            def _make_data_dependent_error(self, claim, unhinted):
                error = RuntimeError("data-dependent")
                error.cond = claim
                return error

        def _static_eval_sym_bool(claim):
            return claim.node.shape_env._maybe_evaluate_static(claim.node.expr)
    """,
    "torch/_inductor/virtualized.py": """
        class V:
            graph = None
    """,
    "torch/_inductor/sizevars.py": """
        import sympy
        import torch._inductor.virtualized
        import torch.fx.experimental.symbolic_shapes
        from torch.utils._sympy.functions import Mod

        def statically_known_true(shape_env, expr):
            return bool(shape_env._maybe_evaluate_static(sympy.sympify(expr)))

        class SizeVarAllocator:
            def __init__(self, shape_env):
                self.shape_env, self.inv_precomputed_replacements = shape_env, {}

            def statically_known_true(self, expr):
                return statically_known_true(self.shape_env, expr)

            def statically_known_leq(self, left, right):
                return self.statically_known_true(left <= right)

            def statically_known_list_equals(self, left, right):
                return all(self.statically_known_true(sympy.Eq(*each)) for each in zip(left, right))

            def statically_known_multiple_of(self, numerator, denominator):
                tries = (*sympy.Mul.make_args(numerator), numerator)
                claims = (sympy.Eq(Mod(each, denominator), 0) for each in tries)
                return any(map(self.statically_known_true, claims))

            def expect_true(self, expr):
                return self.statically_known_true(expr) or self.shape_env.guards.append(expr)
    """,
    "torch/_inductor/runtime/cache_dir_utils.py": """
        import os

        def cache_dir():
            return os.environ.get("TORCHINDUCTOR_CACHE_DIR") or default_cache_dir()

        def default_cache_dir():
            return os.path.abspath("default-cache")
    """,
    "torch/_inductor/compile_fx.py": """
        from types import SimpleNamespace

        import sympy
        from torch._inductor.sizevars import SizeVarAllocator
        from torch._inductor.virtualized import V
        from torch.fx.experimental.symbolic_shapes import ShapeEnv
        from torch.utils._sympy.functions import Mod

        def fx_codegen_and_compile(lowering):
            env = ShapeEnv()
            rows = env.symbol("s0", 256, "L['q'].size()[2]")
            columns = env.symbol("s1", 48, "L['k'].size()[0]")
            env.guards.append(sympy.Eq(Mod(rows, 128), 0))
            V.graph = SimpleNamespace(sizevars=SizeVarAllocator(env))
            try:
                return lowering(V.graph.sizevars, rows, columns)
            finally:
                V.graph = None
    """,
}
HEADER = """\
import sympy
from torch._inductor.compile_fx import fx_codegen_and_compile as compile_graph
from torch.utils._sympy.functions import FloorDiv, Mod
"""


class Folder:
    """A working directory that holds the fake torch."""

    def __init__(self, root, files=FILES):
        self.root = root
        for name, text in files.items():
            self.write(name, text)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def start(self, *arguments, env=None, **options):
        search_path = os.pathsep.join(map(str, (self.root, REPOSITORY, REPOSITORY / "rules")))
        return subprocess.Popen(
            [*COMMAND, *arguments],
            cwd=self.root,
            env={**os.environ, "PYTHONPATH": search_path, **(env or {})},
            text=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options,
        )

    def trace(self, *arguments, stdin="", **options):
        return self.finish(self.start("--json", "trace.json", *arguments, **options), stdin)

    def finish(self, process, stdin=""):
        out, err = process.communicate(stdin, timeout=120)
        file = self.root / "trace.json"
        events = json.loads(file.read_text()) if file.exists() else None
        return SimpleNamespace(status=process.returncode, out=out, err=err, events=events)
