"""A small package under random edits, each of which may change the findings of another file."""

import itertools
import os

# Each file is a list of slots, and an edit picks another variant for one slot.
SLOTS = {
    "__init__.py": [["", "from .base import Base as Root", "from .other import Other as Root"]],
    "base.py": [
        ["import sympy", "import math as sympy", "import sympy\n\n# shifted"],
        ["Size = sympy.Expr", "Size = int", "Size = sympy.Expr | int", ""],
        ["class Base:", "class Base(dict):", "class Base(metaclass=type):"],
        ["    width: Size", "    width = 3", "    depth: Size"],
        ["    def grow(self, n: Size): self.depth = n", "    def grow(self, n): pass"],
        ["def extent() -> Size: ...", "def extent(): return inner()", "extent = len"],
        ["def inner(): return sympy.Symbol('n')", "def inner(): return 4", "def inner(:"],
        ["def half(n: int): return n // 2", "def half(n: int): return n"],
        ["", "def rebind():\n    global extent\n    extent = None", "__all__ = ['Base']"],
    ],
    "other.py": [
        ["from .base import *", "from .base import Base, extent", "from . import Root as Base"],
        ["class Other:", "class Other(Base):"],
        ["    def make(self): return Made()", "    pass", "    def __getattr__(self, n): ..."],
        ["class Made(Base): pass", "class Made: pass", ""],
    ],
    "far.py": [[None, "", "from .other import *\nclass Both(Base, Other): pass"]],
    "tiles.py": [
        ["def tiles(node): return node.get_numel() // 8"],
        ["def fits(n): return n.is_number", "def fits(n): return True"],
        ["class Tile:\n    def __init__(self, n: int): self.n = n"],
        ["    def rest(self): return self.n % 4", "    def rest(self): return 0"],
    ],
    "careful.py": [
        [None, "from .tiles import *", "from .tiles import Tile, fits, tiles"],
        ["def f(x): return fits(x.get_numel()) and tiles(x)", "def f(x): return tiles(x)", ""],
        ["def g(x): return Tile(x.get_numel())", ""],
    ],
    "careless.py": [
        [None, "from . import tiles as t\nt.tiles(x)", "from .tiles import tiles\nmap(tiles, xs)"]
    ],
    "user.py": [
        ["from .base import Base", "from . import Root as Base"],
        ["from .other import Other, extent", "from .other import *"],
        ["from . import base"],
        ["def use(b: Base):"],
        ["    b.width // 2, b.depth % 2, extent() // 2", "    extent() // 2  # symlint: ignore"],
        [
            "    b.depth // 3  # symlint: ignore[SYM101]",
            "    b.width // 3  # symlint: ignore[SYM101]",
        ],
        ["    return isinstance(b, Other), base.half(b.get_numel())"],
    ],
}


class Mutations:
    def __init__(self, rng):
        self._rng = rng
        self._chosen = {name: [variants[0] for variants in slots] for name, slots in SLOTS.items()}
        self._clock = itertools.count(1)

    def step(self):
        """The text of each file after one more edit. None stands for no file."""
        name = self._rng.choices(list(SLOTS), [len(slots) for slots in SLOTS.values()])[0]
        slot = self._rng.randrange(len(SLOTS[name]))
        self._chosen[name][slot] = self._rng.choice([SLOTS[name][slot][0], *SLOTS[name][slot]])
        return {
            file: None if None in lines else "\n".join(lines) + "\n"
            for file, lines in self._chosen.items()
        }

    def write(self, path, text):
        """Only a change is written, and it gets a time of its own."""
        if text is None:
            path.unlink(missing_ok=True)
        elif not path.exists() or path.read_text() != text:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
            os.utime(path, (0, next(self._clock)))
