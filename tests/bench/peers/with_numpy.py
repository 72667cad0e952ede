"""NumPy: the kernel as it is written, and without allocations, through `out=`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import threadpool_info

from kernel_file import Array, Kernel, plain_function
from peers.problem import Idioms, Problem, Work

np.einsum = partial(np.einsum, optimize=True)  # left to itself, it does not use BLAS


def gelu_in_place(x: Array) -> None:
    inner = np.square(x)
    inner *= 0.7978845608 * 0.044715
    inner += 0.7978845608
    inner *= x
    np.tanh(inner, out=inner)
    inner += 1
    x *= inner
    x *= 0.5


def linear_gelu(out: Array, x: Array, w: Array, bias: Array) -> None:
    np.matmul(x, w.T, out=out)
    out += bias
    gelu_in_place(out)


def fused_gelu(out: Array, x: Array, y: Array, z: Array) -> None:
    np.multiply(x, y, out=out)
    out += z
    gelu_in_place(out)


def softmax(out: Array, x: Array) -> None:
    np.subtract(x, x.max(axis=-1, keepdims=True), out=out)
    np.exp(out, out=out)
    out *= 1 / out.sum(axis=-1, keepdims=True)


def layernorm(out: Array, x: Array, gain: Array, bias: Array) -> None:
    np.subtract(x, x.mean(axis=-1, keepdims=True), out=out)
    out *= 1 / np.sqrt(np.vecdot(out, out)[..., None] / x.shape[-1] + 1e-5)
    out *= gain
    out += bias


def attention(out: Array, q: Array, k: Array, v: Array) -> None:
    scores = (q * 0.125) @ k.mT
    scores -= scores.max(axis=-1, keepdims=True)
    np.exp(scores, out=scores)
    np.matmul(scores, v, out=out)
    out /= scores.sum(axis=-1, keepdims=True)


def conv3x3(out: Array, x: Array, w: Array) -> None:
    windows = sliding_window_view(np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1))), (3, 3), axis=(2, 3))
    columns = windows.transpose(0, 1, 4, 5, 2, 3).reshape(len(x), w[0].size, -1)
    np.matmul(w.reshape(len(w), -1), columns, out=out.reshape(len(x), len(w), -1))


def blur(out: Array, x: Array) -> None:
    across = x[:, :-2] + x[:, 1:-1]
    across += x[:, 2:]
    np.add(across[:-2], across[1:-1], out=out)
    out += across[2:]
    out *= 1 / 9


def ones(x: Array, axis: int) -> Array:
    return np.ones(x.shape[axis], x.dtype)


def total_by_blas(out: Array, x: Array) -> None:
    row = 4096
    rows, rest = np.split(x.ravel(), [x.size - x.size % row])
    out[...] = (rows.reshape(-1, row) @ np.ones(row, x.dtype)).sum() + rest.sum()


# By kind and name. Each takes the output first. Only BLAS has threads, so sums are tried as products too.
INTO: dict[str, dict[str, Callable[..., Any]]] = {
    "attention": {"out=": attention},
    "blur": {"out=": blur},
    "column_sums": {"ones @ x": lambda out, x: np.matmul(ones(x, 0), x, out=out)},
    "conv3x3": {"im2col": conv3x3},
    "fused_gelu": {"out=": fused_gelu},
    "layernorm": {"out=": layernorm},
    "linear_gelu": {"out=": linear_gelu},
    "matmul": {"out=": lambda out, a, b: np.matmul(a, b, out=out)},
    "matmul_nt": {"out=": lambda out, a, b: np.matmul(a, b.mT, out=out)},
    "matmul_tn": {"out=": lambda out, a, b: np.matmul(a.mT, b, out=out)},
    "matvec": {"out=": lambda out, a, v: np.matmul(a, v, out=out)},
    "prefix_sum": {"out=": lambda out, x: np.cumsum(x, out=out)},
    "row_sums": {"x @ ones": lambda out, x: np.matmul(x, ones(x, -1), out=out)},
    "softmax": {"out=": softmax},
    "total": {"x @ ones": total_by_blas},
    "transpose": {"copyto": lambda out, x: np.copyto(out, x.T)},
    "vecmat": {"out=": lambda out, v, a: np.matmul(v, a, out=out)},
}


def into_output(function: Callable[..., Any], problem: Problem) -> Work:
    out = problem.new_output()
    return Work(partial(function, out, *problem.arrays), lambda: [out])


def as_written(problem: Problem) -> Work:
    function = plain_function(problem.source, problem.name)
    # The kernel may change its parameters, and the other idioms read the same ones.
    arguments = [each.copy() if each.ndim else each[()] for each in problem.arrays]

    def run() -> None:
        result = function(*arguments)
        for output in result if isinstance(result, tuple) else (result,):
            np.ascontiguousarray(output)  # Kernelscope writes a result out, where NumPy may return a view

    return Work(run, Kernel(problem.name, problem.source, function, problem.inputs, listed=False).reference)


def idioms(problem: Problem) -> Idioms:
    tuned = {
        name: partial(into_output, each, problem) for name, each in INTO.get(problem.kind or "", {}).items()
    }
    return {**tuned, "as written": partial(as_written, problem)}


def describe() -> str:
    blas = [
        "OpenBLAS {version} ({architecture}, {num_threads} threads)".format_map(pool)
        for pool in threadpool_info()
        if pool["internal_api"] == "openblas"
    ]
    return f"NumPy {np.__version__} with {', '.join(blas) or 'a BLAS that is not OpenBLAS'}"
