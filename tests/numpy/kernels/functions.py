"""Each elementwise function, narrow float and intrinsic on every device. Results are stacked, since each
output is a kernel that a driver has to compile."""

import numpy as np
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e5m2
from scipy.special import erf

import kernelscope as ks

# These two lead to denormal results, which Vulkan may flush.
TINY = 1e-20
FAR = -90
REALS = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1, 0.3, -0.75, 2.5, -7, 41, FAR, 1e-7, 3e4, TINY, -2e19]
OTHERS = [1, -np.inf, 3, -2, 0.0, np.nan, np.inf, 0.3, 5, -0.5, 3, -7, 0.0, 2, 0.1, -3, 1e19]
WORDS = [0, 1, -1, 2**31 - 1, -(2**31), 0x12345678, -0x7654321, 255, 0x80FF7F]


def transcendentals(x):
    growing = np.exp, np.exp2, np.expm1, np.sinh, np.cosh, np.tanh, np.log, np.log2, np.log10, np.log1p
    angles = np.sin, np.cos, np.tan, np.arcsin, np.arccos, np.arctan
    return np.stack([f(x) for f in (*growing, *angles)])


def of_two(x, y):
    return np.stack([np.arctan2(x, y), np.hypot(x, y), np.logaddexp(x, y), x**y, 2**x, x**7, x**-2.5])


def exact_ones(x, y):
    rounded = np.floor(x), np.ceil(x), np.trunc(x), np.rint(x), np.sign(x), np.square(x), np.abs(x)
    chosen = np.maximum(x, y), np.minimum(x, y), np.fmax(x, y), np.fmin(x, y)
    return np.stack([*rounded, *chosen, np.copysign(y, x), x % y, x // y, np.fmod(x, y), x + y, x * y])


def functions_f32(x: f32[17] = REALS, y: f32[17] = OTHERS):
    return transcendentals(x), of_two(x, y), np.stack([erf(x), np.sqrt(x), np.reciprocal(x), ks.rsqrt(x)])


def functions_f64(x: f64[17] = REALS, y: f64[17] = OTHERS):
    return transcendentals(x), of_two(x, y), np.stack([erf(x), np.sqrt(x), np.reciprocal(x), ks.rsqrt(x)])


def functions_narrow(h: f16[17] = REALS, b: bf16[17] = REALS, n: i8[4] = [-3, 0, 2, 11]):
    return np.stack([np.exp(h), np.sin(h), h**h, h / 3]), np.stack([np.tanh(b), np.log(b), b / 3]), np.exp(n)


def arithmetic(x: f32[17] = REALS, y: f32[17] = OTHERS):
    """Exact."""
    return tuple(exact_ones(x.astype(t), y.astype(t)) for t in (np.float32, np.float64, np.float16))


def arithmetic_of_ml_dtypes(x: bf16[17] = REALS, y: f8e4m3[17] = OTHERS, z: f8e5m2[17] = REALS):
    """Exact."""
    tests = np.stack([np.isnan(y), np.isinf(y), np.isfinite(y), np.isinf(z), x < y, z == x, x.astype(bool)])
    return (
        np.stack([x * x, x - 3, -x]),
        np.stack([y * y, y + y, abs(y)]),
        z * z,
        np.stack([x * 0.1, x + y]),
        tests,
    )


def signs_of_zero(x: f32[6] = [0.0, -0.0, 6, -6, 0.5, -0.5], y: f32[6] = [-3, 3, -3, 3, 4, -4]):
    return np.signbit(np.stack([x % y, x // y, np.fmod(x, y), np.ceil(x), np.rint(x), np.sin(x), x**3]))


def narrowing(
    x: f32[12] = [
        1.00048828125,
        1.00146484375,
        1.00390625,
        65519,
        65520,
        464,
        465,
        61440,
        2e-3,
        3e-8,
        -1e38,
        np.nan,
    ],
):
    """Exact."""
    return tuple(x.astype(t) for t in (np.float16, bfloat16, float8_e4m3fn, float8_e5m2))


def every_fp8(bits: u8[256] = np.arange(256)):
    """Exact."""
    return np.stack([bits.view(t).astype(np.float32) for t in (float8_e4m3fn, float8_e5m2)])


def narrow_floats_add_up_in_f32(h: f16[3, 2500] = 1, b: bf16[600] = 1, e: f8e4m3[2, 40] = 1):
    """Exact."""
    return h.sum(1), h.mean(), h @ h.T, b @ b, e @ e.T, e.max(1), b.argmax()


def fused(a: f32[3] = [1 + 2**-12, 3, 1e30], c: f32[3] = [-1, 0.1, -np.inf], d: f64[2] = [1 + 2**-30, 0.1]):
    """Exact."""
    return ks.fma(a, a, c), ks.fma(d, d, -1)


def bits_of(x, y):
    fields = ks.bit_extract(x, y, 7), ks.bit_extract(x, 4, y), ks.bit_insert(x, ~x, y & 15, 9)
    counts = ks.popcount(x), ks.clz(x), ks.find_msb(x), np.bitwise_count(x).astype(x.dtype)
    return np.stack([*fields, *counts, ks.bit_reverse(x), ks.mul_hi(x, x[::-1])])


def bit_operations(x: i32[9] = WORDS, y: u8[9] = [0, 1, 31, 32, 28, 5, 200, 8, 12]):
    wide = x.astype(np.int64) * 0x10001
    return bits_of(x, y), bits_of(x.view(np.uint32), y), bits_of(wide, y), bits_of(x.astype(np.uint8), y)


def packed_dots(a: i32[9] = WORDS, b: i8[9, 4] = np.arange(36).reshape(9, 4) * 7 - 120):
    u, packed = a.view(np.uint32), b.view(np.int32)[:, 0]
    signed = [f(x, packed, a) for f in (ks.dot4, ks.dot2_lo, ks.dot2_hi) for x in (a, u)]
    squares = (b.astype(np.int32) ** 2).sum(1, dtype=np.int32) - ks.dot4(packed, packed)
    return np.stack([*signed, squares]), ks.dot4(u, u, 5)


def threefry_known_answers(
    counter: u64[3] = [0, 2**64 - 1, 0x85A308D3_243F6A88], key: u64[3] = [0, 2**64 - 1, 0x03707344_13198A2E]
):
    # Those that Random123 publishes. Python's result is checked by the assertion, and ours by Python's.
    answers = np.array([0x99BA4EFE_6B200159, 0xBB002BE7_1CB996FC, 0x483DF7A0_C4923A9C], np.uint64)
    assert ks.threefry(0, 0) == answers[0]
    assert ks.threefry(2**64 - 1, 2**64 - 1) == answers[1]
    assert ks.threefry(0x85A308D3_243F6A88, 0x03707344_13198A2E) == answers[2]
    return ks.threefry(counter, key), ks.threefry(np.arange(40), 7).view(np.uint32) >> 8


def functions_in_loops(x: f32["n"], h: f16[5], at: i32[5] = [4, -1, 0, 2, -5]):
    weights = [0.5, 2, -1]
    total = np.float32(0)
    for i in ks.threads(5):
        h[i] = np.sin(h[i]) * 2 + h[i] % 0.25
    for i in ks.loop(5):
        terms = [np.hypot(x[at[i]], i), ks.fma(x[i], x[i], 1) ** x[0], x[i] // 0.5]
        total += sum(terms) * weights[i % 3] + np.float32(ks.popcount(at[i]))
    return h, total
