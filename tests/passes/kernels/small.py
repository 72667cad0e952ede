"""Every kind of benchmark kernel, at sizes that are small and that no tile divides."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import kernelscope as ks


def row_softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def gelu(x):
    return 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def convolve(x, w):
    padded = np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1)))
    return np.einsum("ncyxij,ocij->noyx", sliding_window_view(padded, (3, 3), axis=(2, 3)), w)


def matmul(a: f32[7, 5], b: f32[5, 19]):
    return a @ b


def matmul_i32(a: i32[3, 6], b: i32[6, 16]):
    return a @ b


def matmul_sized(a: f32["m", "n"], b: f32["n", 3]):
    return a @ b


def matmul_tiled(a: f32[8, 20], b: f32[20, 8]):
    return a @ b


def linear_gelu(x: f32[2, 5], w: f32[9, 5], bias: f32[9]):
    return gelu(x @ w.T + bias)


def matvec(a: f32[5, 37], v: f32[37]):
    return a @ v


def softmax(x: f32[3, 21]):
    return row_softmax(x)


def softmax_sized(x: f32["m", "n"]):
    return row_softmax(x)


def layernorm(x: f32[3, 21], gain: f32[21], bias: f32[21]):
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-5) * gain + bias


def total(x: f32[301]):
    return x.sum()


def total_i32(x: i32["n"]):
    return x.sum()


def fused_gelu(x: f32[45], y: f32[45], z: f32[45]):
    return gelu(x * y + z)


def conv3x3(x: f32[1, 2, 4, 5], w: f32[3, 2, 3, 3]):
    return convolve(x, w)


def conv3x3_i32(x: i32[1, 1, 3, 3], w: i32[2, 1, 3, 3]):
    return convolve(x, w)


def transpose(x: f32[11, 18]):
    return x.T


def transpose_sized(x: i32["m", "n"]):
    return x.T


def attention(q: f32[2, 3, 4], k: f32[2, 5, 4], v: f32[2, 5, 4]):
    return row_softmax(q @ k.swapaxes(-1, -2) * 0.125) @ v


def blur(x: f32[6, 13]):
    across = (x[:, :-2] + x[:, 1:-1] + x[:, 2:]) / 3
    return (across[:-2] + across[1:-1] + across[2:]) / 3


def blur_i32(x: i32["m", "n"]):
    across = (x[:, :-2] + x[:, 1:-1] + x[:, 2:]) // 3
    return (across[:-2] + across[1:-1] + across[2:]) // 3


def prefix_sum(x: f32[37]):
    return x.cumsum()


def prefix_sum_down(x: i32["m", "n"]):
    return x.cumsum(axis=0)


def written_loops(x: i32["m", "n"]):
    peaks = x.max(axis=1)
    for row in ks.grid(len(x)):
        total = ks.shared(1, np.int32)
        for i in ks.loop(3):
            total[0] += x[row, i]
        for t in ks.threads(x.shape[1]):
            if x[row, t] < peaks[row]:
                x[row, t] = total[0]
    return x + 1


def running_broadcast(x: f32[3, 1], zero: f32[1, 2] = -0.0):
    return np.broadcast_to(x, (3, 2)).cumsum(axis=0), zero.cumsum(axis=0)


def siblings(x: f32[5, 9], y: i32[5, 9]):
    e = np.exp(x)
    return e, e > 1, x + y, x.sum(axis=0), x.max(axis=0)


def gathers(x: f32[9, 5], links: i32[9] = [3, 0, 8, 1, 2, -1, 4, 7, 5]):
    ahead = links // 2 + 1
    return (x * 2)[ahead[ahead]].sum(axis=0), x[x.sum(axis=1).argmax()]
