"""The benchmark at sizes that fill a large GPU, and that its caches cannot hold."""

import numpy as np


def matmul_4096(a: f32[4096, 4096], b: f32[4096, 4096]):
    return a @ b


def matvec_8192(a: f32[8192, 8192], v: f32[8192]):
    return a @ v


def softmax_65536(x: f32[65536, 1024]):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def layernorm_65536(x: f32[65536, 1024], gain: f32[1024], bias: f32[1024]):
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-5) * gain + bias


def total_134217728(x: f32[134217728]):
    return x.sum()


def fused_gelu_67108864(x: f32[67108864], y: f32[67108864], z: f32[67108864]):
    t = x * y + z
    return 0.5 * t * (1 + np.tanh(0.7978845608 * (t + 0.044715 * t * t * t)))


def transpose_8192(x: f32[8192, 8192]):
    return x.T
