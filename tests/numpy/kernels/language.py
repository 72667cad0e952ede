"""Each part of the kernel language at least once. These test what is read, so the interpreter runs them."""

import math

import numpy as np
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
