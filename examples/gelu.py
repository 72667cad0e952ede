"""Fuse a chain of elementwise operations."""

import numpy as np

N = 4194304


# Without annotations, a function is a helper.
def activate(x):
    inner = x + 0.044715 * x * x * x
    return 0.5 * x * (1 + np.tanh(0.7978845608 * inner))


def gelu(x: f32[N], y: f32[N], z: f32[N]):
    # NumPy writes an array for each operator.
    # This is one loop, and `decompose` turns
    # its tanh into plain arithmetic.
    return activate(x * y + z)
