"""Turn each row into probabilities."""

import numpy as np

ROWS = 4096
COLUMNS = 1024


def softmax(x: f32[ROWS, COLUMNS]):
    # Less its row's peak, no exp overflows.
    peak = x.max(axis=-1, keepdims=True)
    e = np.exp(x - peak)
    total = e.sum(axis=-1, keepdims=True)
    return e / total
