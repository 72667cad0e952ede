"""Contractions of every form, at sizes that no tile divides."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def plain(a: f32[37, 83], b: f32[83, 71]):
    return a @ b


def rows_transposed(a: f64[45, 29], b: f64[45, 67]):
    return a.T @ b


def linear(x: f32[3, 7, 50], w: f32[101, 50], bias: f32[101]):
    return np.maximum(x @ w.T + bias, 0)


def few_rows(a: f32[3, 131], b: f32[131, 270]):
    return a @ b


def covariance(x: f32[1301, 11]):
    return x.T @ x


def batched(a: f32[2, 3, 13, 41], b: f32[3, 41, 35]):
    return a @ b


def integers(a: i8[20, 135], b: i8[135, 41]):
    return a.astype(np.int32) @ b.astype(np.int32)


def gated(x: f32[19, 43], w: f32[61, 43], u: f32[61, 43]):
    return np.tanh(x @ w.T) * (x @ u.T)


def nearest(a: f32[23, 57], b: f32[57, 47]):
    return (a[:, :, None] + b[None]).min(axis=1)


def convolution(x: f32[2, 9, 7, 10], w: f32[19, 9, 3, 3]):
    padded = np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1)))
    return np.einsum("ncyxij,ocij->noyx", sliding_window_view(padded, (3, 3), axis=(2, 3)), w)


def grouped_and_strided(x: f32[2, 4, 15, 13], w: f32[2, 17, 4, 3, 3]):
    return np.einsum("gcyxij,gocij->goyx", sliding_window_view(x, (3, 3), axis=(2, 3))[:, :, ::2, ::2], w)


def channels_last(x: f32[9, 8, 10], w: f32[3, 3, 10, 21]):
    return np.einsum("yxcij,ijco->yxo", sliding_window_view(x, (3, 3), axis=(0, 1)), w)


def attention(q: f32[2, 29, 9], k: f32[2, 139, 9], v: f32[2, 139, 19]):
    scores = q @ k.swapaxes(-1, -2) * 0.25
    e = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True) @ v


def any_size(a: f32["m", "n"], b: f32["n", 43]):
    return a @ b


def extreme_divisors(x: f32[6, 40], w: f32[40, 17]):
    """The quotients are moderate, but the divisors' reciprocals overflow or lose bits."""
    d = np.array([2e-39, 2e-38, 1, -3, 5e37, 3e38], dtype=np.float32)[:, None]
    powers = np.array([-86, -86, 0, 1, 86, 87], dtype=np.float32)[:, None]
    e = np.exp(np.clip(x, -1, 1) + powers)
    return (e / d) @ w


def exact_quotients(x: f32[150, 70], d: f32[150, 1], w: f32[70, 17]):
    scale = np.floor(np.abs(d) * 40) + 41
    return ((np.floor(x * 4) * scale / scale) @ np.floor(w)).astype(np.int32)


def any_depth(x: f32[5, "n"], w: f32[140, "n"]):
    return np.tanh(x @ w.T)


def any_keys(q: f32[29, 9], k: f32["n", 9], v: f32["n", 19]):
    e = np.exp(q @ k.T)
    return e / e.sum(axis=-1, keepdims=True) @ v
