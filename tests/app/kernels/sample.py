import numpy as np

ROWS = 4


def endless(x: f32[16384]):
    return np.tanh(x[:, None, None] * x[None, :, None] + x[None, None, :]).max()


def pair(a: i32[3] = [1, 2, 3]):
    return a * 2, a.sum()


def columns(x: f32["n", 3]):
    return x.sum(axis=0)


def softmax(x: f32[ROWS, 8], scale: f32 = 0.5):
    e = np.exp(x * scale)
    return e / e.sum(axis=-1, keepdims=True)
