"""The `ks.` functions of kernel files, for running those files in Python.

They are written to be read, not to be fast, and every loop runs one iteration after another.
Start a kernel file with `from __future__ import annotations`, so that Python does not evaluate `f32[4, 8]`.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

__all__ = [
    "bit_extract",
    "bit_insert",
    "bit_reverse",
    "clz",
    "dot2_hi",
    "dot2_lo",
    "dot4",
    "find_msb",
    "fma",
    "grid",
    "loop",
    "mul_hi",
    "popcount",
    "rsqrt",
    "shared",
    "threads",
    "threefry",
]


def loop(start: SupportsIndex, stop: SupportsIndex | None = None, step: SupportsIndex = 1) -> range:
    """A loop that stays a loop, where `range` is unrolled."""
    return range(0, start, step) if stop is None else range(start, stop, step)


def grid(start: SupportsIndex, stop: SupportsIndex | None = None, step: SupportsIndex = 1) -> range:
    """A loop over workgroups, which Kernelscope runs at the same time."""
    return loop(start, stop, step)


def threads(start: SupportsIndex, stop: SupportsIndex | None = None, step: SupportsIndex = 1) -> range:
    """A loop over the threads of one workgroup, which all finish it before any goes on."""
    return loop(start, stop, step)


def shared(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros in the memory that a workgroup's threads share."""
    return np.zeros(shape, dtype)


def _as_floats(*operands: Any) -> list[NDArray[Any]]:
    """The operands in the dtype in which NumPy's own float functions would take them."""
    arrays_first = sorted(operands, key=lambda operand: type(operand) in (bool, int, float))
    dtype = np.copysign(arrays_first[0], arrays_first[-1]).dtype
    for operand in arrays_first:
        dtype = np.copysign(np.zeros((), dtype), operand).dtype
    return [np.asarray(operand, dtype) for operand in operands]


def rsqrt(x: ArrayLike) -> Any:
    """1 / sqrt(x), with both roundings. A narrow float is computed in float32."""
    (given,) = _as_floats(x)
    wide = given.astype(np.float32) if given.itemsize < 4 else given
    return (1 / np.sqrt(wide)).astype(given.dtype)


def _fused(a: float, b: float, c: float, to_odd: bool) -> float:
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        nearest = float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf
    # An inexact result with an odd last bit rounds to a narrower float as the exact one would.
    if to_odd and nearest != exact and np.float64(nearest).view(np.uint64) % 2 == 0:
        return math.nextafter(nearest, math.inf if exact > nearest else -math.inf)
    return nearest


def fma(a: ArrayLike, b: ArrayLike, c: ArrayLike) -> Any:
    """a * b + c, rounded once. A narrow float is computed in float32."""
    x, y, z = _as_floats(a, b, c)
    fused = np.vectorize(_fused, otypes=[np.float64])
    result = fused(x.astype(float), y.astype(float), z.astype(float), x.itemsize < 8)
    return result.astype(np.float32 if x.itemsize < 8 else np.float64).astype(x.dtype)[()]


def _on_integers(function: Callable[..., int], dtype: DTypeLike, *operands: ArrayLike) -> Any:
    """Apply a function of Python's integers to each element, and wrap its results into a dtype."""
    wrapped = np.vectorize(lambda *items: function(*map(int, items)) % 2**64, otypes=[np.uint64])
    return wrapped(*operands).astype(dtype)[()]


def _word(*operands: Any) -> tuple[np.dtype[Any], int]:
    """The integer dtype in which the operands meet, and its width."""
    dtype = np.left_shift(operands[0], operands[-1]).dtype
    return dtype, 8 * dtype.itemsize


def popcount(x: ArrayLike) -> Any:
    """How many bits are set."""
    dtype, width = _word(x)
    return _on_integers(lambda word: (word % 2**width).bit_count(), dtype, x)


def clz(x: ArrayLike) -> Any:
    """How many zeros stand above the highest set bit."""
    dtype, width = _word(x)
    return _on_integers(lambda word: width - (word % 2**width).bit_length(), dtype, x)


def bit_reverse(x: ArrayLike) -> Any:
    """The bits in the opposite order."""
    dtype, width = _word(x)
    return _on_integers(lambda word: int(f"{word % 2**width:0{width}b}"[::-1], 2), dtype, x)


def find_msb(x: ArrayLike) -> Any:
    """The position of the highest set bit, or of a negative x the highest clear one. All ones if none is."""
    return _on_integers(lambda word: max(word, ~word).bit_length() - 1, _word(x)[0], x)


def mul_hi(x: ArrayLike, y: ArrayLike) -> Any:
    """The upper half of the double-width product."""
    dtype, width = _word(x, y)
    return _on_integers(lambda a, b: (a * b) >> width, dtype, x, y)


def bit_extract(x: ArrayLike, position: ArrayLike, length: ArrayLike) -> Any:
    """A field of x, extended by its sign if x has one. Only the low 8 bits of position and length count."""
    dtype, _ = _word(x)

    def extract(word: int, start: int, count: int) -> int:
        size = 1 << count % 256
        field = (word >> start % 256) % size
        return field - size if dtype.kind == "i" and 2 * field >= size else field

    return _on_integers(extract, dtype, x, position, length)


def bit_insert(x: ArrayLike, field: ArrayLike, position: ArrayLike, length: ArrayLike) -> Any:
    """x with the low bits of field in the place that bit_extract would read."""

    def insert(word: int, new: int, start: int, count: int) -> int:
        mask = ((1 << count % 256) - 1) << start % 256
        return (word & ~mask) | ((new << start % 256) & mask)

    return _on_integers(insert, _word(x)[0], x, field, position, length)


def _packed_dot(a: ArrayLike, b: ArrayLike, c: ArrayLike, count: int, first_byte: int) -> Any:
    signed = "i" in (np.asarray(a).dtype.kind, np.asarray(b).dtype.kind)
    dtype = np.dtype(np.int32 if signed else np.uint32) if isinstance(c, int) else np.asarray(c).dtype
    width = 32 // count
    total = np.asarray(c, np.int64)
    for i in range(count):
        total = total + bit_extract(a, i * width, width).astype(np.int64) * bit_extract(
            b, 8 * (first_byte + i), 8
        )
    return total.astype(dtype)[()]


def dot4(a: ArrayLike, b: ArrayLike, c: ArrayLike = 0) -> Any:
    """c plus the dot product of the four bytes of a and b. Their dtype, int32 or uint32, gives the sign."""
    return _packed_dot(a, b, c, 4, 0)


def dot2_lo(a: ArrayLike, b: ArrayLike, c: ArrayLike = 0) -> Any:
    """As dot4, for the two halves of a and the two low bytes of b."""
    return _packed_dot(a, b, c, 2, 0)


def dot2_hi(a: ArrayLike, b: ArrayLike, c: ArrayLike = 0) -> Any:
    """As dot4, for the two halves of a and the two high bytes of b."""
    return _packed_dot(a, b, c, 2, 2)


def threefry(counter: ArrayLike, key: ArrayLike) -> Any:
    """Threefry-2x32 with 20 rounds. Each uint64 holds word 0 in its lower half and word 1 in its upper."""
    rotations = (13, 15, 26, 6, 17, 29, 16, 24)
    low = 2**32 - 1

    def encrypt(block: int, secret: int) -> int:
        keys = [secret & low, (secret >> 32) & low]
        keys.append(keys[0] ^ keys[1] ^ 0x1BD11BDA)
        x, y = (block + keys[0]) & low, ((block >> 32) + keys[1]) & low
        for step in range(20):
            turn = rotations[step % 8]
            x = (x + y) & low
            y = ((y << turn | y >> (32 - turn)) & low) ^ x
            if step % 4 == 3:
                done = step // 4 + 1
                x, y = (x + keys[done % 3]) & low, (y + keys[(done + 1) % 3] + done) & low
        return y << 32 | x

    return _on_integers(encrypt, np.uint64, counter, key)
