"""Scaled dot-product attention."""

import numpy as np

HEADS = 8
TOKENS = 512
DEPTH = 64


def softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def attention(
    q: f32[HEADS, TOKENS, DEPTH],
    k: f32[HEADS, TOKENS, DEPTH],
    v: f32[HEADS, TOKENS, DEPTH],
):
    # `fuse` decides which of these values
    # get a kernel of their own.
    scores = q @ k.swapaxes(-1, -2) / DEPTH**0.5
    weights = softmax(scores)
    return weights @ v
