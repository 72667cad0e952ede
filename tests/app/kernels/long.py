import numpy as np


def long(x: f32[8, 32], w: f32[32, 32], scale: f32 = 0.1):
    """So many values that they are planned in pieces. Every piece packs or stages w, and some reach far."""
    first = np.tanh(x)
    for _ in range(20):
        y = x @ w * scale
        e = np.exp(y - y.max(axis=1, keepdims=True))
        x = e / e.sum(axis=1, keepdims=True) + first
    return x, first, np.cumsum(x, axis=1)
