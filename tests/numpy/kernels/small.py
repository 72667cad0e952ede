"""The kinds of kernel in the benchmark, at sizes that fit no tile, in f32 and i32, and at run-time sizes."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def row_softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def tanh_gelu(x):
    return 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def normalized(x):
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-5)


def convolved(x, w):
    padded = np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1)))
    return np.einsum("ncyxij,ocij->noyx", sliding_window_view(padded, (3, 3), axis=(2, 3)), w)


def box_sums(x):
    across = x[:, :-2] + x[:, 1:-1] + x[:, 2:]
    return across[:-2] + across[1:-1] + across[2:]


# f32


def matmul(a: f32[67, 45], b: f32[45, 131]):
    return a @ b


def matmul_of_ones(a: f32[1, 1], b: f32[1, 1]):
    return a @ b


def matmul_deep(a: f32[3, 1031], b: f32[1031, 5]):
    return a @ b


def matmul_batched(a: f32[3, 1, 7, 9], b: f32[2, 9, 17]):
    return a @ b


def linear_gelu(x: f32[13, 29], w: f32[71, 29], bias: f32[71]):
    return tanh_gelu(x @ w.T + bias)


def matvec(a: f32[53, 211], v: f32[211]):
    return a @ v


def vecmat(v: f32[53], a: f32[53, 211]):
    return v @ a


def softmax(x: f32[19, 301]):
    return row_softmax(x)


def softmax_short_rows(x: f32[301, 3]):
    return row_softmax(x)


def layernorm(x: f32[11, 257], gain: f32[257], bias: f32[257]):
    return normalized(x) * gain + bias


def total(x: f32[100003]):
    return x.sum()


def column_statistics(x: f32[129, 35]):
    return x.sum(axis=0), x.max(axis=0), x.mean()


def fused_gelu(x: f32[4099], y: f32[4099], z: f32[4099]):
    return tanh_gelu(x * y + z)


def conv3x3(x: f32[2, 3, 9, 19], w: f32[5, 3, 3, 3]):
    return convolved(x, w)


def transpose(x: f32[67, 131]):
    """Exact."""
    return x.T


def attention(q: f32[3, 21, 10], k: f32[3, 35, 10], v: f32[3, 35, 7]):
    return row_softmax(q @ k.swapaxes(-1, -2) * 0.125) @ v


def blur(x: f32[23, 77]):
    across = (x[:, :-2] + x[:, 1:-1] + x[:, 2:]) / 3
    return (across[:-2] + across[1:-1] + across[2:]) / 3


def prefix_sum(x: f32[1001]):
    return x.cumsum()


def max_keeps_nan(x: f32[3, 3] = [[1, np.nan, 2], [-np.inf, -np.inf, -np.inf], [-3, -1, -2]]):
    """Exact."""
    return x.max(axis=-1)


def exp_and_tanh_limits(x: f32[9] = [-np.inf, -200, -20, -1e-5, 0, 0.5, 88, 200, np.nan]):
    return np.exp(x), np.tanh(x)


# i32


def matmul_i32(a: i32[13, 31], b: i32[31, 37]):
    return a @ b


def matvec_i32(a: i32[17, 67], v: i32[67]):
    return a @ v


def reductions_i32(x: i32[9, 131]):
    return x.sum(), x.max(axis=-1), x.min(axis=0)


def conv3x3_i32(x: i32[1, 2, 5, 11], w: i32[3, 2, 3, 3]):
    return convolved(x, w)


def transpose_i32(x: i32[3, 5, 33]):
    return x.swapaxes(0, 2)


def blur_i32(x: i32[9, 41]):
    return box_sums(x) // 9


def prefix_sum_i32(x: i32[7, 45]):
    return x.cumsum(axis=-1)


def division_i32(a: i32[7] = [7, -7, 7, -7, 5, -2147483648, 0], b: i32[7] = [2, 2, -2, -2, 0, -1, 3]):
    return a // b, a % b


def wrapping_i32(a: i32[3] = [2147483647, -2147483648, 65537]):
    return a + 1, a * a, -a


# Run-time sizes


def matmul_any(a: f32["m", "k"], b: f32["k", "n"]):
    return a @ b


def linear_gelu_any(x: f32["n", 29], w: f32[19, 29], bias: f32[19]):
    return tanh_gelu(x @ w.T + bias)


def softmax_any(x: f32[5, "n"]):
    return row_softmax(x)


def layernorm_any(x: f32["m", "n"], gain: f32["n"]):
    return normalized(x) * gain


def total_any(x: f32["m", "n"]):
    return x.sum()


def scaled_sum_any(alpha: f32, x: f32["n"], y: f32["n"]):
    return alpha * x + y


def conv3x3_any(x: f32[1, 2, "h", "w"], weights: f32[3, 2, 3, 3]):
    return convolved(x, weights)


def transpose_any(x: i32["m", 21]):
    return x.T


def attention_any(q: f32[9, 8], k: f32["n", 8], v: f32["n", 5]):
    return row_softmax(q @ k.T * 0.125) @ v


def blur_any(x: i32["h", "w"]):
    return box_sums(x)


def prefix_sum_any(x: f32["n"]):
    return x.cumsum()
