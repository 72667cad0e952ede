"""The kinds of speed.py at odd sizes, and in other layouts and dtypes.

A name starts with its kind, which picks each peer's idioms and the target: see contest/kinds.py.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def row_softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def tanh_gelu(x):
    return 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def matmul_odd(a: f32[1001, 997], b: f32[997, 1003]):
    return a @ b


def matmul_f64(a: f64[768, 768], b: f64[768, 768]):
    return a @ b


def matmul_batched(a: f32[32, 256, 128], b: f32[32, 128, 256]):
    return a @ b


def matmul_tn(a: f32[768, 1024], b: f32[768, 512]):
    return a.T @ b


def matmul_nt(a: f32[1024, 768], b: f32[512, 768]):
    return a @ b.T


def linear_gelu_odd(x: f32[197, 771], w: f32[3001, 771], bias: f32[3001]):
    return tanh_gelu(x @ w.T + bias)


def conv3x3_odd(x: f32[2, 37, 53, 59], w: f32[61, 37, 3, 3]):
    padded = np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1)))
    return np.einsum("ncyxij,ocij->noyx", sliding_window_view(padded, (3, 3), axis=(2, 3)), w)


def attention_odd(q: f32[7, 509, 61], k: f32[7, 509, 61], v: f32[7, 509, 61]):
    return row_softmax(q @ k.swapaxes(-1, -2) * 0.125) @ v


def long_attention_odd(q: f32[3001, 72], k: f32[3001, 72], v: f32[3001, 72]):
    return row_softmax(q @ k.T * 0.125) @ v


def matvec_odd(a: f32[4099, 4093], v: f32[4093]):
    return a @ v


def vecmat(v: f32[4096], a: f32[4096, 4096]):
    return v @ a


def softmax_odd(x: f32[4099, 1001]):
    return row_softmax(x)


def layernorm_odd(x: f32[5003, 771], gain: f32[771], bias: f32[771]):
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-5) * gain + bias


def total_odd(x: f32[16000057]):
    return x.sum()


def row_sums(x: f32[4096, 4096]):
    return x.sum(axis=1)


def column_sums(x: f32[4096, 4096]):
    return x.sum(axis=0)


def fused_gelu_odd(x: f32[10000019], y: f32[10000019], z: f32[10000019]):
    return tanh_gelu(x * y + z)


def transpose_odd(x: f32[4099, 3001]):
    return x.T


def blur_odd(x: f32[2053, 1999]):
    across = (x[:, :-2] + x[:, 1:-1] + x[:, 2:]) / 3
    return (across[:-2] + across[1:-1] + across[2:]) / 3


def prefix_sum_odd(x: f32[4000037]):
    return x.cumsum()
