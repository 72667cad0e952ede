"""`torch.compile`, with Inductor and static shapes. Weights are inputs, so nothing is frozen or prepacked."""

import os
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from harness import run
from peers.problem import Idioms, Problem, Work
from peers.with_torch import attention, gelu, work_of


def blur(x: Any) -> Any:
    across = (x[:, :-2] + x[:, 1:-1] + x[:, 2:]) * (1 / 3)
    return (across[:-2] + across[1:-1] + across[2:]) * (1 / 3)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "attention": attention,
    "blur": blur,
    "column_sums": lambda x: x.sum(0),
    "conv3x3": lambda x, w: functional.conv2d(x, w, padding=1).contiguous(),
    "fused_gelu": lambda x, y, z: gelu(x * y + z),
    "layernorm": lambda x, gain, bias: functional.layer_norm(x, gain.shape, gain, bias),
    "linear_gelu": lambda x, w, bias: gelu(functional.linear(x, w, bias)),
    "matmul": lambda a, b: a @ b,
    "matmul_nt": lambda a, b: a @ b.mT,
    "matmul_tn": lambda a, b: a.mT @ b,
    "matvec": lambda a, v: a @ v,
    "prefix_sum": lambda x: x.cumsum(0),
    "row_sums": lambda x: x.sum(-1),
    "softmax": lambda x: x.softmax(-1),
    "total": lambda x: x.sum(),
    "transpose": lambda x: x.T.contiguous(),
    "vecmat": lambda v, a: v @ a,
}


def idioms(problem: Problem) -> Idioms:
    def prepare() -> Work:
        torch.compiler.reset()  # or a function's ninth shape would be refused
        function = torch.compile(FUNCTIONS[problem.kind or ""], fullgraph=True, dynamic=False)
        return work_of(function, [torch.from_numpy(each) for each in problem.arrays])

    return {"inductor": prepare} if problem.kind in FUNCTIONS else {}


def describe() -> str:
    compiler = run(os.environ["CXX"], "--version").splitlines()[0]
    return f"PyTorch {torch.__version__}, Inductor with {compiler}"
