"""Each part of the kernel language at least once. These test what is read, so the interpreter runs them."""

import math

import ml_dtypes
import numpy as np
import scipy.special
from numpy import exp as exponential
from numpy.lib.stride_tricks import sliding_window_view

SHAPE = (2, 3)


def scaled(x, *more, by=2):
    for y in more:
        x = x + y
    return x * by


def python_at_compile_time(x: f32[SHAPE]):
    first, *rest = [7 // -2, -7 % 3, 2**-1]
    total = x * first
    for i, (a, b) in enumerate(zip(rest, reversed(rest), strict=True)):
        if i == 0 and a != b:
            continue
        total = total + a * math.sqrt(b) + len("abc"[1:])
    return total, scaled(x, x, 1, by=max(SHAPE)), x * (0 < x.ndim <= 2), x.size / 4


def in_place(x: f32[5], n: i32[5]):
    same, copy = x, x.copy()
    x += n
    n *= 2
    n >>= 1
    return same, copy, n


def slices(x: i32[5, 6]):
    return x[1], x[-1, ::-2], x[..., None, 2:100], x[4:1:-1, -3], x[3:1], x[-100:2, 5:0:-3], x[2, 3]


def slices_at_run_time(x: i32["n", 4]):
    n = len(x)
    return x[1:-1], x[::-3], x[: n // 2], x[n // 2 :, 0], x[-1], x[-50:50]


def movement(x: i32[2, 3, 4]):
    turned = x.T, x.transpose(1, 2, 0), np.moveaxis(x, 0, -1), np.flip(x, (0, 2)), np.roll(x, -5, axis=2)
    shaped = x.reshape(-1, 6), x.T.ravel(), np.expand_dims(x, (0, 2)).squeeze(0), np.roll(x, 7)
    return *turned, *shaped, np.broadcast_to(x[0, :, :1], (2, 3, 5)), sliding_window_view(x, (2, 2), (1, 2))


def joining(a: f32[2, 3], b: i8[1, 3]):
    """Exact."""
    padded = np.pad(a, ((1, 0), (2, 1)), constant_values=-1)
    joined = np.concatenate([a, b, a]), np.stack([a, -a], axis=-1), np.array([a[0, 0], 2, b[0, 1]])
    return padded, *joined, np.tile(a, (2, 1, 2)), a.repeat(2, axis=1), np.tril(a, 1), np.triu(a)


def creation(x: i16[3]):
    counted = np.arange(5), np.arange(7, -3, -4, dtype=np.int32), np.arange(0, 1, 0.3), np.linspace(0, 1, 4)
    return *counted, np.eye(2, 3, 1), np.zeros(2), np.ones_like(x), np.full((2, 3), x), np.full_like(x, 2.7)


def reductions(x: f32[3, 4, 5], n: i8[3, 4]):
    floats = x.sum((0, -1)), x.mean(1, keepdims=True), x.var(ddof=1), x.std(0), np.linalg.norm(x, axis=2)
    truths = (n > 0).any(0), (n > -40).all(), (n > 0).sum(1)
    return *floats, *truths, n.prod(0), n.max(1), n.mean(), n.sum(dtype=np.int8), n.cumsum(), np.diff(n, 2)


def contractions(a: i32[2, 3, 4], b: i32[4, 3], v: i32[4]):
    products = a @ b, v @ b, a @ v, v @ v, np.dot(a, b), np.outer(v, b[0])
    return (
        *products,
        np.einsum("...ij,jk", a, b),
        np.einsum("ii->i", b[:3]),
        np.einsum("bij,ji,j->b", a, b, v),
    )


def integers(a: i8[6] = [127, -128, -7, 7, 0, 5], u: u64[6] = [0, 1, 2**63, 2**64 - 1, 3, 5]):
    arithmetic = a // -3, a % -3, a**3, ~a, a << 2, a >> 9, np.abs(a), np.sign(a), np.clip(a, -5, 1000)
    return *arithmetic, a < u, u == a, a < 1000, u > -1, a / u, a.view(np.uint8), a.astype(bool)


def special_floats(x: f32[8] = [np.nan, np.inf, -np.inf, -0.0, 0.5, -2.5, 3, 1e-40]):
    """Exact."""
    kinds = np.isnan(x), np.isinf(x), np.isfinite(x), np.logical_xor(x, x > 0)
    extremes = np.fmax(x, x[::-1]), np.minimum(x, 1), np.clip(x, -1, 1), np.copysign(2, x[1:])
    return *kinds, *extremes, np.round(x), np.ceil(x), np.sign(x), np.reciprocal(x), x**2, x**0.5


def imported_names(x: f32[3]) -> tuple:
    return (
        exponential(x),
        scipy.special.erf(x),
        scipy.special.expit(x),
        x.astype(ml_dtypes.bfloat16) * math.pi,
    )


def lists_and_comprehensions(x: i32[4, 3]):
    rows = []
    for i in range(4):
        rows.append(x[i] * i)
    rows.insert(-1, rows.pop(0))
    rows[1] = rows[1] + 1
    rows[2] += 5
    rows += [x[0]]
    rows.extend(x[1:3])
    pairs = [x[i, j] * j for i in range(4) if i != 2 for j in range(i) if j < 3]
    scale = [lambda y, by=k: y * by for k in (2, 3)]
    signs = all(n > 0 for n in x.shape), any(v > 40 for v in x[0])
    return np.stack(rows), np.array(pairs), scale[0](x) + scale[1](x), sum(r for r in rows), np.array(signs)


def numbers_at_compile_time(x: f64):
    whole = round(2.5), round(-3.5), *divmod(-7, 2), pow(3, 4), *sorted((3, 1, 2), reverse=True)
    counts = math.factorial(9), math.comb(9, 4), math.isqrt(99), math.gcd(12, 18), math.trunc(-1.5)
    reals = round(2.675, 2), math.log(8, 2), math.atan2(1, -2), math.erf(0.5), math.tau, math.radians(30)
    on_data = math.hypot(x, 2), math.erf(x), math.asin(x / 9), math.isnan(x), round(x * 9), x.item()
    return np.array([*whole, *counts]), np.array(reals), np.array(on_data)


def numpy_at_compile_time(x: i32[4, 6] = np.arange(24).reshape(4, 6) ** 2, w: f32[3] = np.linspace(0, 1, 3)):
    side = int(np.sqrt(x.size + 1))
    taps = np.array([1, 0, 2])
    picked = [x[i] * taps[i] for i in range(np.count_nonzero(taps) + 1) if taps[i] > 0]
    return x.reshape(np.prod(x.shape))[:side], np.stack(picked), np.repeat(w, taps), x[slice(1, None, 2)]


def limits_of_types(x: f16[2], n: i8[2]):
    """Exact."""
    floats = [np.finfo(x.dtype), np.finfo("f4"), np.finfo(float), ml_dtypes.finfo(ml_dtypes.float8_e4m3fn)]
    limits = [limit for f in floats for limit in (f.min, f.max, f.eps, f.tiny, f.smallest_subnormal)]
    sizes = x.itemsize, x.nbytes, np.dtype("uint16").itemsize, np.iinfo(n.dtype).min, np.iinfo(np.uint32).max
    return *limits, np.array(sizes), n.astype(np.result_type(x, n, np.int16))


def views_share_memory(x: i32[4, 6], y: i32[6]):
    top, turned, flat = x[:2], x.T, x.reshape(-1)
    turned[1] += 100
    flat[::5] = -1
    for row in x[::-2]:
        row *= y
    left, right = np.split(y, 2)
    left[:] = right
    y.view(np.uint32)[0] >>= 1
    np.add(top, 1, out=top)
    return x, top, turned, flat, y, np.diagonal(x)


def masks(x: f32[4, 5], rows: bool[4], columns: bool[5]):
    x[x < 0] *= 0.1
    x[rows] = 7
    x[1:, columns] += x[0, 0]
    x[..., 2][rows] -= 1
    return (
        x,
        x.sum(axis=1, where=columns),
        x.max(where=x < 1, initial=-9),
        (x > 0).all(0, where=rows[:, None]),
    )


def arrays_as_indices(x: i32[3, 4, 5], i: i8[2, 1] = [[-1], [1]], j: u64[3] = [3, 0, 2], k: i64 = -2):
    together = x[i], x[:, j], x[..., j], x[i, j], x[:, i, j], x[i, j, j], x[k], x[1:, k, ::-2], x[k, k, k]
    apart = x[i, :, j], x[0, :, j], x[0][:, j], x[None, i, None, j], x[:, i, ..., j], x[k, ::2, j]
    lists = x[[2, -3]], x[[[0], [1]], [1, 2]], x[:, (0, 0)], x[[]], x[np.arange(3), np.arange(3)], x[1:1, j]
    return *together, *apart, *lists


def taking(x: i32[3, 4], i: i32[2, 2] = [[-1, 0], [2, -3]], far: i16[3] = [-7, 1, 30]):
    whole = np.take(x, i), x.take(i, axis=0), x.take(5), x.take(far, 1, mode="clip"), x.take(far, mode="wrap")
    best = np.take_along_axis(x, x.argmax(1, keepdims=True), 1)
    return *whole, best, np.take_along_axis(x[:1], i, axis=-1), np.take_along_axis(x, i[0], None)


def positions_of_extremes(x: i8[3, 4, 5], b: bool[2, 6], one: f32):
    kept = x.argmin(keepdims=True), np.argmax(x, -2, keepdims=True)
    return *kept, x.argmax(), x.argmin(0), b.argmax(1), b.argmin(1), x[:0].argmax(1), one.argmax()


def more_reductions(x: f32[3, 4, 5], n: i16[3, 4]):
    norms = [np.linalg.norm(x, order, axis=1) for order in (0, 1, 3, -1, np.inf, -np.inf)]
    norms += [np.linalg.norm(x, order, (2, 0), keepdims=True) for order in ("fro", 1, -1, np.inf)]
    running = (
        np.maximum.accumulate(n, 1),
        np.add.reduce(n),
        np.minimum.reduce(n, None),
        np.subtract.outer(n, n[0]),
    )
    ends = np.diff(n, prepend=0), np.diff(n, 2, 0, append=n[:1])
    return (
        *norms,
        *running,
        *ends,
        np.ptp(n, 0),
        n.mean(1, dtype=np.int32),
        x.var(0, ddof=0.5),
        n.sum(initial=4),
    )


def more_movement(x: i32[3, 4], v: i32[4], by: i32 = -6):
    padded = [np.pad(x, ((7, 0), (2, 9)), mode) for mode in ("edge", "wrap", "reflect", "symmetric")]
    padded += [np.pad(x[:1], 2, "reflect"), np.pad(x, (1, 2), constant_values=(by, x.max()))]
    joined = (
        np.hstack([x, x]),
        np.hstack([v, 1]),
        np.vstack([x, v]),
        np.column_stack([x.T, v]),
        np.concatenate(x),
    )
    parts = *np.array_split(v, 3), *np.split(x, [1, 3], axis=1), np.flipud(x), np.fliplr(x), x.mT
    diagonals = np.diag(v, -1), np.diag(v, 2), np.diag(x, 2), x.diagonal(-1), x.diagonal(9), np.trace(x, 1)
    moved = np.roll(x, by, 1), np.moveaxis(x[None], (0, 2), (2, 1)), *np.meshgrid(v, x[:, 0])
    products = np.inner(x, x), np.tensordot(x, x), np.tensordot(x, x.T, ([0], [1])), np.tensordot(v, v, 0)
    return *padded, *joined, *parts, *diagonals, *moved, *products


def more_creation(x: f32[2]):
    ranges = np.arange(0, 3, 0.7, dtype=np.float16), np.arange(0.5, 7, 2.5, dtype=int), np.linspace(x, 2, 3)
    tables = np.array([[1.5, -0.0], [np.nan, 3]]), np.array([2**63, 1], np.uint64), np.array([True, False])
    return *ranges, *tables, np.identity(2, "i1"), np.ones_like(x, shape=3), np.add(x, 1, dtype=np.float64)


def other_widths(words: u32[2, 2] = [[0x01020384, 7], [0xFFFE0001, 0x3F800000]]):
    """Exact."""
    return words.view(np.int8), words.view("f2"), words.view("i8")


def function_names(a: i16[5] = [-7, 7, 0, 25, -35], b: i16[5] = [2, -2, 3, 1, 4]):
    arithmetic = np.add, np.subtract, np.multiply, np.floor_divide, np.remainder, np.mod, np.fmod
    bits = np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.left_shift, np.right_shift
    tests = np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal
    logic = np.logical_and, np.logical_or, np.logical_xor
    results = [f(a, b) for f in (*arithmetic, *bits, *tests, *logic, np.divide, np.true_divide)]
    return *results, *np.divmod(a, b), np.round(a, -1), np.reciprocal(b), np.radians(a), np.degrees(a)


def sizes_at_run_time(x: f32["n", 3], at: i32[4] = [0, -1, 36, -37]):
    n = len(x)
    inner = x[2 : n - 2] - x[: n - 4] + x[3]
    return inner, x[at], x.argmax(0), np.pad(x, 2, "reflect"), x[np.arange(n), x.argmin(1)], x[n // 2 - 2]


def without_elements(x: f16[0, 3], n: i32[0], one: f16):
    through = (
        x[n],
        x.T[:, n],
        np.sin(x) ** x,
        x.T @ x,
        x.cumsum(0),
        x.max(0, initial=1),
        x.var(0),
        x.argmax(1),
    )
    return *through, one // 0.3, np.hypot(one, one), one[None][[0, 0]], np.pad(one, 1), one.sum(), one[...]


def sizes_that_must_be_large_enough(x: f32["n", 3], w: f32[4, 3], v: f32["m"]):
    smooth = np.pad(sliding_window_view(x, 3, axis=0).mean(-1), ((1, 1), (0, 0))) - x
    x[:2] = w[:2]
    return smooth, x[-4:] * w, x[:4].T @ w, np.concatenate([v[5:], v[:5]]) + v


def other_spellings(x: f32[4, 6], s: f32):
    orders = x.reshape(3, -1, order="F"), x.flatten("F"), x.ravel("C"), x.reshape(np.array([2, 12]))
    numbers = s.sum(axis=0), s.argmax(-1), max(x[0]), np.float32("-inf"), np.vdot(x, x.T), s.astype("?")
    products = np.empty((4, 4), "<f4")
    np.matmul(x, x.T, out=products)
    np.clip(products, 0, 2, out=products)
    return *orders, *numbers, products, np.tri(3, 4, -1), np.atleast_2d(x[0]), np.pad(x, np.array([1, 2]))


def sorted_beyond_doubles(x: i64[2]):
    return x + sorted([2**53 + 1, 2**53]), x + sorted([2**53, 2**53 + 1], reverse=True)
