"""Sizes at which the default schedules use tiles, teams, partial results and wide accesses."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def row_softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def matmul_even(a: f32[64, 48], b: f32[48, 128]):
    return a @ b


def matmul_both_transposed(a: f32[40, 36], b: f32[52, 40]):
    return a.T @ b.T


def matmul_f64(a: f64[33, 50], b: f64[50, 20]):
    return a @ b


def matmul_long(a: f32[9, 5003], b: f32[5003, 12]):
    return a @ b


def matmul_batched(a: f32[2, 3, 17, 20], b: f32[3, 20, 24]):
    return a @ b


def matmul_narrow(a: i8[20, 35], b: i8[35, 21]):
    return a.astype(np.int32) @ b.astype(np.int32)


def gram(a: f32[24, 40]):
    return a @ a.T


def two_products(a: f32[16, 20], b: f32[20, 24], c: f32[16, 9], d: f32[9, 24]):
    return a @ b + c @ d


def chained_products(a: f32[16, 20], b: f32[20, 24], c: f32[24, 12]):
    return np.maximum(a @ b, 0) @ c


def distances(a: f32[20, 17], b: f32[30, 17]):
    d = a[:, None, :] - b[None, :, :]
    return (d * d).sum(axis=-1)


def conv3x3(x: f32[2, 5, 6, 20], w: f32[12, 5, 3, 3]):
    padded = np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1)))
    return np.einsum("ncyxij,ocij->noyx", sliding_window_view(padded, (3, 3), axis=(2, 3)), w)


def attention(q: f32[2, 24, 16], k: f32[2, 72, 16], v: f32[2, 72, 16]):
    return row_softmax(q @ k.swapaxes(-1, -2) * 0.25) @ v


def softmax_wide(x: f32[9, 512]):
    return row_softmax(x)


def softmax_long_rows(x: f32[130, 2052]):
    return row_softmax(x)


def softmax_one_row(x: f32[40001]):
    return row_softmax(x)


def softmax_columns(x: f32[300, 40]):
    e = np.exp(x - x.max(axis=0))
    return e / e.sum(axis=0)


def group_norm(x: f32[3, 4, 6, 10]):
    centred = x - x.mean(axis=(2, 3), keepdims=True)
    return centred / np.sqrt((centred * centred).mean(axis=(2, 3), keepdims=True) + 1e-5)


def row_variance(x: f64[7, 100]):
    centred = x - x.mean(axis=-1, keepdims=True)
    return (centred * centred).mean(axis=-1)


def matvec_long(a: f32[3, 4096], v: f32[4096]):
    return a @ v


def total_long(x: f32[300, 1000]):
    return x.sum()


def range_of(x: i32[70001]):
    return x.max() - x.min()


def column_sums(x: f32[1001, 70]):
    return x.sum(axis=0)


def few_columns(x: f32[40000, 3]):
    return x.sum(axis=0)


def middle_axis(x: i32[5, 300, 9]):
    return x.max(axis=1)


def transpose_even(x: f32[64, 96]):
    """Exact."""
    return x.T


def symmetrize(x: f32[45, 45]):
    return x + x.T


def permute(x: i64[9, 3, 40]):
    return x.transpose(2, 1, 0)


def broadcast_rows(x: f32[12, 40], y: f32[40], z: f32[12, 1]):
    return x * y + z


def prefix_sum_long(x: f32[70001]):
    return x.cumsum()


def stencil(u: f32[3, 301, 330]):
    return u[:, :-2, 1:-1] + u[:, 2:, 1:-1] + u[:, 1:-1, 2:] - 3 * u[:, 1:-1, 1:-1]


def prefix_sum_rows(x: f32[3, 1024], y: f32[1024], short: u8[2, 33], n: f64["n"]):
    return (x * y).cumsum(axis=1), short.cumsum(axis=1), n.cumsum()


def narrow_vectors(h: f16[8, 96], u: u8[512], keep: bool[512]):
    return h * 2, h.max(axis=1), np.where(keep, u, 3), u > 5


def prefix_sum_columns(x: i32[300, 5]):
    return x.cumsum(axis=0)


def short_rows(x: f32[300, 16], v: f32[16]):
    return x @ v, x.max(axis=1)
