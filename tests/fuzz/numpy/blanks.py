"""Fills the blanks of phrases at random. What NumPy rejects is dropped, so a blank need not always fit."""

import math
import re
from contextlib import suppress
from functools import cached_property
from random import Random

import numpy as np

from draft import DTYPES, SPELLINGS, Draft, RejectedError, Statement, Values, dtype_name
from kernel_file import Array, is_float
from loops import LENGTH, Loops
from phrases import GROUPS
from tolerance import is_comparable

MOST_ELEMENTS = 400
NUMBERS = """0 1 2 3 -1 -2 7 100 200 -128 255 70000 2147483648 True False 0.0 -0.0 0.5 -1.5 2.0 0.1 1e-3 1e10
    np.pi math.e np.inf -np.inf np.nan""".split()  # noqa: SIM905
SPECIAL_FLOATS = [0.0, -0.0, 0.5, -2.5, 1.5, 1.0, math.inf, -math.inf, math.nan, 1e-40, 6e-8, 3e38, -65504.0]

type Shape = tuple[int, ...]


class Writer:
    """Writes one kernel, and runs it in NumPy as it grows."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.inputs: Values = {}
        self.values: Values = {}
        self.pool: list[str] = []  # the values that any statement may read
        self.statements: list[Statement] = []

    def write(self, length: int) -> Draft:
        while len(self.statements) < length:
            group = self.rng.choices(GROUPS, [group.weight for group in GROUPS])[0]
            phrase = self.rng.choice(group.phrases)
            name = f"v{len(self.statements)}"
            with suppress(RejectedError):
                text = phrase.format_map(Blanks(self, name))
                text = text if name in re.findall(r"\w+", text) else f"{name} = {text}"
                self.add(Statement(name, text, group))
        run_time_length = self.rng.choice([2, 3, 4]) if self.rng.random() < 0.15 else None
        return Draft(self.inputs, [], run_time_length).keeping(self.statements)

    def add(self, statement: Statement) -> None:
        result = statement.evaluate(self.values)
        if result.size <= MOST_ELEMENTS and result.ndim <= 5 and is_comparable(statement, self.values):
            self.statements.append(statement)
            self.values[statement.name] = result
            if result.size or self.rng.random() < 0.2:
                self.pool.append(statement.name)

    def dtype(self) -> str:
        """The three of ml_dtypes, which come last, are the rarest."""
        return self.rng.choice([*SPELLINGS, *list(SPELLINGS)[:-3], "f32", "f32", "f64", "i32"])

    def shape(self) -> Shape:
        rank = self.rng.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 3])
        return tuple(self.rng.choices(range(7), [1, 6, 10, 12, 8, 4, 2], k=rank))

    def numbers(self, dtype: str, count: int) -> Array:
        rng, special = self.rng, self.rng.random() < 0.35
        if dtype == "bool":
            return np.array([rng.random() < 0.5 for _ in range(count)], bool)
        if dtype[0] in "iu":
            limits = np.iinfo(DTYPES[dtype])
            edges = [limits.min, limits.max, limits.max // 2 + 1, limits.bits, limits.bits - 1]
            usual = range(max(limits.min, rng.choice([-9, 0])), 10)
            return np.array(rng.choices([*usual, *edges * 2 * special], k=count), DTYPES[dtype])
        floats = [
            rng.choice(SPECIAL_FLOATS) if special and rng.random() < 0.5 else round(rng.gauss(0.3, 2), 2)
            for _ in range(count)
        ]
        with np.errstate(all="ignore"):
            return np.array(floats).astype(DTYPES[dtype])

    def input(self, value: Array) -> str:
        name = f"p{len(self.inputs)}"
        self.inputs[name] = self.values[name] = value[()]
        return name

    def random_input(self, shape: Shape, dtype: str | None = None) -> str:
        return self.input(self.numbers(dtype or self.dtype(), math.prod(shape)).reshape(shape))

    def array(self) -> str:
        if self.pool and self.rng.random() < 0.65:
            return self.rng.choice(self.pool)
        self.pool.append(self.random_input(self.shape()))
        return self.pool[-1]


class Blanks:
    """The blanks of one phrase, as methods. Most suit the array `a`, and `axis2` is a second `axis`."""

    def __init__(self, writer: Writer, name: str) -> None:
        self.writer = writer
        self.rng = writer.rng
        self.filled = {"v": name, "a": writer.array()}
        self.x = writer.values[self.filled["a"]]

    def __getitem__(self, blank: str) -> str:
        if blank not in self.filled:
            self.filled[blank] = str(getattr(self, blank.removesuffix("2"))())
        return self.filled[blank]

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    # Numbers and dtypes.

    def flag(self) -> bool:
        return self.chance(0.6)

    def count(self) -> int:
        return self.rng.choice([0, 1, 2, 2, 3, 3, 4])

    def integer(self) -> int:
        return self.rng.randint(-4, 7)

    def step(self) -> int:
        return self.rng.choice([1, 2, 3, -1, -2])

    def number(self) -> str:
        return self.rng.choice(NUMBERS)

    def fill(self) -> str:
        """A number that fits the dtype of `a`."""
        return self.rng.choice(NUMBERS if is_float(self.x) else ["0", "1", "7", "True", "2.5"])

    def dtype(self) -> str:
        return SPELLINGS[self.writer.dtype()]

    def target(self) -> str:
        """NumPy does not say what becomes of a float that does not fit an integer type."""
        name = self.writer.dtype()
        if is_float(self.x) and name[0] in "iu":
            limits, x = np.iinfo(DTYPES[name]), self.x.astype("f8")
            if not ((x > limits.min - 1.0) & (x < limits.max + 1.0)).all():
                raise RejectedError("it does not fit")
        return SPELLINGS[name]

    def accumulator(self) -> str:
        integers = [] if is_float(self.x) else ["i8", "i32", "i64", "u16", "u64"]
        return SPELLINGS[self.rng.choice(["f32", "f64", *integers])]

    def same_width(self) -> str:
        names = [name for name, dtype in DTYPES.items() if dtype.itemsize == self.x.itemsize]
        return SPELLINGS[self.rng.choice([name for name in names if name != "bool"])]

    # Other operands.

    def any(self) -> str:
        return self.writer.array()

    def alike(self) -> str:
        return self.operand_of(self.x.shape)

    def own(self) -> str:
        """A copy of `a`, as an input that no other statement reads."""
        return self.writer.input(self.x)

    def row(self) -> str:
        return self.writer.random_input((self.rng.randint(1, 6),))

    def floats(self) -> str:
        if not is_float(self.x):
            raise RejectedError("it is not a float")
        return self["a"]

    def mask(self) -> str:
        return self.writer.random_input(self.narrowed(self.x.shape), "bool")

    def narrowed(self, shape: Shape) -> Shape:
        """One that broadcasts to `shape`."""
        kept = shape[self.rng.randint(0, len(shape)) :] if self.chance(0.3) else shape
        return tuple(1 if self.chance(0.15) else size for size in kept)

    def operand_of(self, shape: Shape) -> str:
        fitting = [name for name in self.writer.pool if self.writer.values[name].shape == shape]
        if fitting and self.chance(0.4):
            return self.rng.choice(fitting)
        return self.writer.random_input(shape, dtype_name(self.x) if self.chance(0.4) else None)

    def b(self) -> str:
        """What an operator may put beside `a`: a Python number, a NumPy scalar or an array."""
        if self.chance(0.35):
            return f"({self.number()})"
        return (
            f"{self.dtype()}({self.count()})"
            if self.chance(0.12)
            else self.operand_of(self.narrowed(self.x.shape))
        )

    c = b

    def part(self) -> str:
        """What can be assigned to `a[index]`."""
        if self.chance(0.4):
            return self.fill()
        shape = (
            Statement("v", f"v = {self['a']}[{self['index']}]", GROUPS[0]).evaluate(self.writer.values).shape
        )
        dtype = self.writer.dtype() if is_float(self.x) else self.rng.choice(["i8", "u8", "i64", "bool"])
        return self.writer.random_input(self.narrowed(shape), self.rng.choice([dtype, dtype_name(self.x)]))

    def factor(self) -> str:
        """What `a` can be multiplied by as a matrix."""
        inner, columns = self.x.shape[-1:], (self.rng.randint(1, 4),)
        batch = self.narrowed(self.x.shape[:-2]) if self.x.ndim > 2 else (2,)
        return self.operand_of(
            self.rng.choice([inner, inner + columns, inner + columns, batch + inner + columns])
        )

    def einsum(self) -> str:
        sizes = dict(zip("ijklm", self.x.shape, strict=False)) | {"y": 2, "z": 3}
        terms, operands = ["ijklm"[: self.x.ndim]], [self["a"]]
        for _ in range(self.rng.choice([0, 1, 1, 1, 2])):
            terms.append("".join(self.rng.choices(list(sizes), k=self.rng.randint(1, 3))))
            operands.append(self.writer.random_input(tuple(sizes[i] for i in terms[-1]), dtype_name(self.x)))
        letters = sorted(set("".join(terms)))
        result = "->" + "".join(self.rng.sample(letters, self.rng.randint(0, len(letters))))
        return f'"{",".join(terms)}{result if self.chance(0.8) else ""}", ' + ", ".join(operands)

    def loops(self) -> str:
        loops = Loops(self.rng, self.writer.random_input((LENGTH,), "i32"), self["v"])
        return loops.sequential() if self.chance(0.6) else loops.parallel()

    # Axes and shapes.

    def axis(self) -> int:
        if self.x.ndim == 0:
            raise RejectedError("it has no axes")
        return self.rng.randrange(-self.x.ndim, self.x.ndim)

    def axes(self) -> int | Shape | None:
        if self.chance(0.15):
            return None
        return self.axis() if self.chance(0.6) else self.order()[: self.rng.randint(0, self.x.ndim)]

    def order(self) -> Shape:
        rank = self.x.ndim
        return tuple(axis - rank * self.chance(0.3) for axis in self.rng.sample(range(rank), rank))

    def shape(self) -> Shape:
        return self.writer.shape()

    def new_shape(self) -> Shape:
        first = self.rng.choice([size for size in range(1, 7) if self.x.size % size == 0])
        sizes = [first, self.rng.choice([-1, self.x.size // first]), *[1] * self.chance(0.3)]
        return tuple(self.rng.sample(sizes, len(sizes)))

    def widths(self) -> object:
        pairs = tuple((self.rng.randint(0, 2), self.rng.randint(0, 2)) for _ in self.x.shape)
        return self.rng.choice([1, (2, 0), pairs, pairs])

    # Indices.

    @cached_property
    def length(self) -> int:
        return int(self.x.shape[int(self["axis"])])

    def slice(self) -> str:
        start, stop = (self.rng.choice(["", "", self.rng.randint(-7, 7), 1, -1]) for _ in range(2))
        return f"{start}:{stop}" + (f":{self.step()}" if self.chance(0.4) else "")

    def index(self) -> str:
        items = [str(self.rng.randint(-2, 2)) if self.chance(0.25) else self.slice() for _ in self.x.shape]
        items = items[: self.rng.randint(1, 3)]
        for extra in ("...", "None", "np.newaxis"):
            if self.chance(0.15):
                items.insert(self.rng.randint(0, len(items)), extra)
        return ", ".join(items) or "..."

    def indices(self, length: int, shape: Shape) -> str:
        """An input of positions along an axis of this length, perhaps counted from its end."""
        dtype = self.rng.choice(["i64", "i32", "i8", "u8", "u32"])
        choices = range(-length if dtype[0] == "i" else 0, length) if 0 < length < 128 else [0]
        numbers = self.rng.choices(choices, k=math.prod(shape))
        return self.writer.input(np.array(numbers, DTYPES[dtype]).reshape(shape))

    def positions(self) -> str:
        return "[0, -1, 0]" if self.chance(0.2) else self.indices(self.length, self.writer.shape()[:2])

    def along(self) -> str:
        shape = list(self.x.shape)
        shape[int(self["axis"])] = self.count()
        return self.indices(self.length, tuple(shape))

    def fancy(self) -> str:
        """An index with at least one array in it."""
        shape, certain = self.writer.shape()[:2], self.axis() % self.x.ndim
        return ", ".join(
            self.indices(length, self.narrowed(shape))
            if axis == certain or self.chance(0.2)
            else self.rng.choice([":", self.slice(), "0"])
            for axis, length in enumerate(self.x.shape[: self.rng.randint(certain + 1, self.x.ndim)])
        )
