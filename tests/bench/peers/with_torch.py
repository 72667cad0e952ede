"""Eager PyTorch: its fused operators, and `out=` where one has it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from peers.problem import Idioms, Problem, Work

torch.set_grad_enabled(False)
gelu = partial(functional.gelu, approximate="tanh")


def attention(q: Any, k: Any, v: Any) -> Any:
    four_axes = (each.reshape(1, -1, *each.shape[-2:]) for each in (q, k, v))  # or it is not flash attention
    return functional.scaled_dot_product_attention(*four_axes, scale=0.125).reshape(*q.shape[:-1], -1)


def conv_channels_last(x: Any, w: Any) -> Any:
    """It takes and gives the kernel's layout, as all others do."""
    x, w = (each.contiguous(memory_format=torch.channels_last) for each in (x, w))
    return functional.conv2d(x, w, padding=1).contiguous()


def blur(out: Any, x: Any) -> Any:
    across = torch.add(x[:, :-2], x[:, 1:-1]).add_(x[:, 2:])
    return torch.add(across[:-2], across[1:-1], out=out).add_(across[2:]).mul_(1 / 9)


# By kind and name. Each takes an output that it may use, and returns the result.
IDIOMS: dict[str, dict[str, Callable[..., Any]]] = {
    "attention": {"scaled_dot_product_attention": lambda _, q, k, v: attention(q, k, v)},
    "blur": {"out=": blur, "avg_pool2d": lambda _, x: functional.avg_pool2d(x[None], 3, stride=1)[0]},
    "column_sums": {"out=": lambda out, x: torch.sum(x, 0, out=out)},
    "conv3x3": {
        "conv2d": lambda _, x, w: functional.conv2d(x, w, padding=1),
        "channels last": lambda _, x, w: conv_channels_last(x, w),
    },
    "fused_gelu": {"out=": lambda out, x, y, z: gelu(torch.addcmul(z, x, y, out=out), out=out)},
    "layernorm": {"layer_norm": lambda _, x, gain, bias: functional.layer_norm(x, gain.shape, gain, bias)},
    "linear_gelu": {
        "linear": lambda _, x, w, bias: gelu(functional.linear(x, w, bias)),
        "out=": lambda out, x, w, bias: gelu(torch.addmm(bias, x, w.T, out=out), out=out),
    },
    "matmul": {"out=": lambda out, a, b: torch.matmul(a, b, out=out)},
    "matmul_nt": {"out=": lambda out, a, b: torch.matmul(a, b.mT, out=out)},
    "matmul_tn": {"out=": lambda out, a, b: torch.matmul(a.mT, b, out=out)},
    "matvec": {"out=": lambda out, a, v: torch.mv(a, v, out=out)},
    "prefix_sum": {"out=": lambda out, x: torch.cumsum(x, 0, out=out)},
    "row_sums": {"out=": lambda out, x: torch.sum(x, -1, out=out)},
    "softmax": {"out=": lambda out, x: torch.softmax(x, -1, out=out)},
    "total": {"sum": lambda _, x: x.sum()},
    "transpose": {
        "copy_": lambda out, x: out.copy_(x.T),  # in blocks, on one thread
        "copy_ with three axes": lambda out, x: out[None].copy_(x.T[None])[0],  # on all threads
    },
    "vecmat": {"out=": lambda out, v, a: torch.mv(a.T, v, out=out)},
}


def work_of(function: Callable[..., Any], tensors: list[Any]) -> Work:
    """A result is dropped at once, so that the next call gets its memory."""
    run = partial(function, *tensors)
    return Work(run, lambda: [run().numpy()])


def idioms(problem: Problem) -> Idioms:
    def prepare(function: Callable[..., Any]) -> Work:
        return work_of(function, [torch.from_numpy(each) for each in (problem.new_output(), *problem.arrays)])

    return {name: partial(prepare, each) for name, each in IDIOMS.get(problem.kind or "", {}).items()}


def describe() -> str:
    blas = "MKL" if torch.backends.mkl.is_available() else "no MKL"
    capability = torch.backends.cpu.get_cpu_capability()
    return f"PyTorch {torch.__version__} ({blas}, {capability}, {torch.get_num_threads()} threads)"
