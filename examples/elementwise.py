"""The classic unary and binary operations."""

import numpy as np

N = 1048576

# Each function is a kernel. The last one is
# chosen, or the one that `--kernel relu`
# names (`:kernel relu` in the REPL).


def neg(x: f32[N]):
    return -x


def absolute(x: f32[N]):
    return np.abs(x)


def relu(x: f32[N]):
    return np.maximum(x, 0)


# Random inputs have both signs, and these two
# would make NaN of the negative ones.
def sqrt(x: f32[N]):
    return np.sqrt(np.abs(x))


def log(x: f32[N]):
    return np.log(np.abs(x))


# No target calls a maths library: `decompose`
# turns log, exp and tanh into polynomials.
def exp(x: f32[N]):
    return np.exp(x)


def tanh(x: f32[N]):
    return np.tanh(x)


def add(x: f32[N], y: f32[N]):
    return x + y


def sub(x: f32[N], y: f32[N]):
    return x - y


def mul(x: f32[N], y: f32[N]):
    return x * y


def div(x: f32[N], y: f32[N]):
    return x / y


# NaN wins, as in NumPy. That takes more than
# most processors' own instruction.
def maximum(x: f32[N], y: f32[N]):
    return np.maximum(x, y)


def minimum(x: f32[N], y: f32[N]):
    return np.minimum(x, y)


def sigmoid(x: f32[N]):
    return 1 / (1 + np.exp(-x))
