"""Kernels that are bound by memory. On a target with tiny caches they are planned as large ones are."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def softmax_even(x: f32[24, 512]):
    return softmax(x)


def softmax_odd(x: f32[23, 531]):
    return softmax(x)


def softmax_short(x: f64[701, 11]):
    return softmax(x)


def scaled_rows(x: f64[3, 11, 267], gain: f64[267]):
    return x / np.sqrt((x * x).mean(axis=-1, keepdims=True) + 1e-6) * gain


def narrow_result(x: i32[13, 2051], y: i32[2051]):
    return (x + y).astype(np.int8), x < y


def blur(x: f32[41, 520]):
    across = (x[:, :-2] + x[:, 1:-1] + x[:, 2:]) / 3
    return (across[:-2] + across[1:-1] + across[2:]) / 3


def total(x: f32[270001]):
    return x.sum()


def row_sums(x: i32[67, 517]):
    return x.sum(axis=1)


def column_sums(x: f32[131, 263]):
    return x.sum(axis=0)


def vector_times_matrix(v: f64[531], a: f64[531, 130]):
    return np.tanh(v @ a)


def column_maxima(x: f32[2, 37, 259]):
    return x.max(axis=1)


def positions(x: f32[19, 133]):
    return x.argmax(axis=1), x.argmin(axis=1)


def transpose_even(x: f32[128, 96]):
    return x.T


def transpose_odd(x: f32[517, 35]):
    return x.T


def symmetric(x: f64[101, 101]):
    return x + x.T


def channels_last(x: f16[3, 24, 5, 37]):
    return x.transpose(0, 2, 3, 1)[:, ::-1]


def running_total(x: i64[70003]):
    return x.cumsum()


def running_along_rows(x: f32[31, 403]):
    return (x * x).cumsum(axis=1)


def running_down_columns(x: f32[2, 33, 277]):
    return x.cumsum(axis=1)


def any_size(x: f32["m", "n"]):
    return x.cumsum(axis=1), softmax(x), x.T


def window_mean(x: f32[37, 531]):
    return sliding_window_view(x, (3, 2)).mean(axis=(2, 3))


def whole_vector(x: f32[70001]):
    return x.argmax(), x.max() + np.log(np.exp(x - x.max()).sum())


def channels_first(x: f32[2, 19, 13, 16]):
    return x.transpose(0, 3, 1, 2)


def long_map(x: f32[70003], y: f32[70003]):
    return np.tanh(x * y), x - y
