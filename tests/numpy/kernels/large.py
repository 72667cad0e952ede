"""Ragged sizes that outgrow the caches of a CPU, where rows are aligned, streamed and fetched ahead."""

import numpy as np


def rms_norm(x: f32[3001, 1021], gain: f32[1021]):
    return x / np.sqrt((x * x).mean(axis=-1, keepdims=True) + 1e-6) * gain


def transpose(x: f64[1201, 1399]):
    """Exact."""
    return x.T


def vector_times_matrix(v: f32[1999], a: f32[1999, 1031]):
    return v @ a


def running_totals(x: i32[1201, 1031]):
    return x.cumsum(), x.cumsum(axis=0), x.cumsum(axis=1)


def running_maxima(x: f32[501, 1031]):
    """Exact."""
    return np.maximum.accumulate(x, axis=0), np.maximum.accumulate(x, axis=1), x.argmax(axis=1)


def padded_planes(x: f32[200, 62, 62]):
    """Exact."""
    return np.pad(x, ((0, 0), (1, 1), (1, 1)))
