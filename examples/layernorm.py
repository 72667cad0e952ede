"""Give each row mean 0 and variance 1."""

import numpy as np

ROWS = 4096
WIDTH = 1024


def layernorm(
    x: f32[ROWS, WIDTH],
    gain: f32[WIDTH],
    bias: f32[WIDTH],
):
    # Each row is read three times, but from
    # main memory only once.
    centred = x - x.mean(axis=-1, keepdims=True)
    square = centred * centred
    variance = square.mean(axis=-1, keepdims=True)
    scale = 1 / np.sqrt(variance + 1e-5)
    return centred * scale * gain + bias
