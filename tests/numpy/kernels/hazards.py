"""Values and shapes at which tensor compilers are known to go wrong, for every device."""

import numpy as np

LOWEST = -(2**31)


def integer_division(
    a: i32[9] = [-9, 9, -9, 0, 4, LOWEST, LOWEST, 2**24 + 1, -1], b: i32[9] = [4, -4, -4, 0, 0, -1, 3, 1, 16]
):
    i = np.arange(9, dtype=np.int32) - 4
    return np.stack([a // b, a % b, np.fmod(a, b), a // 8, a % 8, a // -3, i // 2, i % 3, (i * 2 - 1) // 2])


def shifts_and_powers(a: i64[6] = [-5, 3, 2**53 + 1, -1, 7, 0], n: i64[6] = [1, 40, 2, 63, 64, 0]):
    small, count = a.astype(np.int8), n.astype(np.int8)
    return np.stack([a << n, a >> n, a << -n, a**n, a**41, 3**n]), np.stack(
        [small << count, small >> count, small**count]
    )


def narrow_integers_wrap(a: i8[5] = [127, -128, 90, -1, 0], u: u8[5] = [0, 255, 170, 6, 250]):
    tests = (
        a + 1 > a,
        -u < 9,
        np.maximum(u, u + 90) == u,
        np.abs(a) >= 0,
        u * 2 // 2 == u,
        (a * 2).astype(bool),
    )
    return np.stack(tests), a * u, u.sum(dtype=np.uint8), (u > 0).sum().astype(bool)


def nan_is_unordered(
    a: f32[5] = [np.nan, 2, np.nan, np.inf, -0.0], b: f32[5] = [2, np.nan, np.nan, np.inf, 0]
):
    """Exact."""
    tests = a < b, a <= b, a > b, a >= b, a == b, a != b, ~(a >= b), a == a
    return np.stack(tests), np.stack(
        [a * 0, a - a, a / a, np.clip(a, 0, 1), np.where(a < b, a, b), 1 / (a + 0)]
    )


def nan_wins_a_reduction(x: f32[67] = np.arange(67) % 9):
    """Exact."""
    rows = np.where(np.arange(67) == np.array([[0], [33], [66], [99]]), np.nan, x)
    return np.stack([rows.max(1), rows.min(1)]), np.stack([rows.argmax(1), rows.argmin(1)]), rows.T.argmax()


def identities(x: f32[2, 21] = -3, n: i8[37] = -77, u: u16[37] = 40000, h: f16[19] = -np.inf):
    return x.max(1), (-x).min(1), x.prod(1), n.max(), u.min(), n.prod(dtype=np.int8), h.max(), h.argmax()


def padding_and_choices(x: f32[6] = [-1, -2, 0, 3, 4, -6], flag: bool = False):
    padded = np.pad(x, (1, 2))
    mapped = np.cos(padded), 1 / padded, np.pad(np.cos(x), (1, 2)), np.where(flag, padded, padded + 1)
    return np.stack(mapped), np.where(x > 0, np.log(x), 1).sum(), np.pad(-np.abs(x) - 1, 1).max()


def position_of_a_computed_extreme(points: f32[53, 5], centres: f32[7, 5], scale: f32[7]):
    return (((points[:, None] - centres) ** 2).sum(-1) * scale + 0.1).argmin(1), (
        points * 0.3 + points[0]
    ).argmax(0)


def an_array_without_axes_picks_a_copy(x: i32[3, 4]):
    row = x[np.array(1)]
    row[0] = 9
    return x, row


def extreme_of_a_sum_that_may_fuse(x: f32[32, 4096]):
    # Lanes along the rows have a product each, which fuses. Lanes across the rows share one, which does not.
    return (np.arange(4096, dtype=np.float32) * 0.013 + x).argmax(1)


def lookups(
    rows: f32["n", 9], at: i8[3, 4] = np.arange(12).reshape(3, 4) * 5 - 30, codes: u8[50] = np.arange(50) * 5
):
    squares = np.array([i * i for i in range(16)], np.int16)
    halves = np.array([0.5, -1, 3], np.float16)
    return (
        rows[at].sum(1),
        squares[codes & 15] + squares[codes >> 4],
        halves[codes % 3],
        np.exp(rows)[at[0], -1],
    )


def cross_entropy(logits: f32[11, 6], labels: u8[11] = np.arange(11) * 5 % 6):
    shifted = logits - logits.max(1, keepdims=True)
    losses = np.log(np.exp(shifted).sum(1)) - shifted[np.arange(11), labels]
    return losses.mean(), (logits.argmax(1) == labels).mean()


def stores_by_index(x: i32[4, 5], at: i32[6] = [0, -1, 2, 2, 3, -4], values: i32[6] = [1, 2, 3, 4, 5, 6]):
    counts = np.zeros(4, np.int32)
    np.add.at(counts, at, values)
    x[at, 1] = values
    x[[0, 3], 2:] -= 10
    return x, counts


def nothing_and_one(x: f32[2, 0], n: i32[0], one: f32[1, 1]):
    return x.mean(1), x.prod(1), x @ x.T, one[n], np.concatenate([x, x + 1], 1), one.argmin(), one.var()


def arrays_without_axes(s: f32 = 1.5, x: f32[2] = [1, 2]):
    """Exact."""
    made = [s[...], np.roll(s, 1), np.pad(s, 1), np.tile(s, ()), np.tensordot(x, x, 1)]
    made += [np.broadcast_to(s, ()).copy(), np.flip(np.array(s))]
    for each in made:
        each -= np.float64(1)  # in place, but for the last, which is a NumPy scalar
    return tuple(made)


def constant_zero_in_a_quotient(x: f32[5] = [1, -2, 0, np.nan, np.inf]):
    wide = x.astype(np.float64)
    return x / 0, 0 / x, x / -0.0, wide / 0, 0 / wide, x[3:4].var(ddof=1), np.signbit(0 / x[:2])


def rounding_between_conversions(
    x: f64[5] = [2**24 + 1, 1e300, 0.1, 65519.999, 1 + 2**-11 + 2**-40], n: i32[2] = [2**24 + 1, -(2**25) - 3]
):
    """Exact."""
    single = x.astype(np.float32)
    return (
        single.astype(np.float64),
        single == x,
        x.astype(np.float16),
        n.astype(np.float32).astype(np.float64),
    )


def whole_blocks_of_any_length(x: f32["n", 2], v: i32["m"]):
    padded = np.pad(x, ((0, -len(x) % 8), (0, 0)))
    return padded.reshape(-1, 8, 2).sum(1), v[: len(v) - len(v) % 4].reshape(len(v) // 4, 4).max(1)


def outputs_that_wait_for_another(p: f32["n"], g: f32["n"], m: f32["n"]):
    m += 0.1 * (g - m)
    return m, p - m / np.linalg.norm(g), g * g


def running_product_stays_zero(x: f32[64] = [0.0] + [1e6] * 63):
    """Exact."""
    return x.cumprod()
