import numpy as np

import kernelscope as ks


def long(x: f32[8, 32], w: f32[32, 32], scale: f32 = 0.1):
    """So many values that they are planned in pieces. Every piece packs or stages w, and some reach far."""
    first = np.tanh(x)
    for layer in range(20):
        y = x @ w * scale
        e = np.exp(y - y.max(axis=1, keepdims=True))
        x = e / e.sum(axis=1, keepdims=True) + first
        if layer % 7 == 3:
            for i in ks.loop(7):
                x[i + 1, 0] += x[i, 0]
    return x, first, np.cumsum(x, axis=1)
