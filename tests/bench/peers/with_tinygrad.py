"""tinygrad with its LLVM back end: its default schedules under `TinyJit`, and the time to compile them."""

import ctypes
import gc
import importlib.metadata
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from tinygrad import Context, Device, Tensor, TinyJit
from tinygrad.codegen import to_program_cache
from tinygrad.device import BufferSpec
from tinygrad.engine.realize import compile_linear, get_runtime
from tinygrad.uop.ops import Ops

from peers.problem import Idioms, Problem, Work, empty
from peers.sampling import no_collection

# tinygrad reads this when it first needs LLVM.
os.environ["LLVM_PATH"] = str(min(Path(sys.prefix, "lib").glob("libLLVM*"), default=""))
DEVICE = Device["CPU"]


def allocate(size: int, options: Any, plain: Callable[..., Any] = DEVICE.allocator._alloc) -> Any:
    """tinygrad's own memory is a shared mapping, which gets no huge pages."""
    if options.external_ptr is not None:
        return plain(size, options)
    memory = empty((size,), np.dtype("u1"))
    buffer = plain(size, BufferSpec(external_ptr=memory.ctypes.data))
    buffer.meta = memory
    return buffer


DEVICE.allocator._alloc = allocate


def blur(x: Any) -> Any:
    across = (x[:, :-2] + x[:, 1:-1] + x[:, 2:]) / 3
    return (across[:-2] + across[1:-1] + across[2:]) / 3


FUNCTIONS: dict[str, Callable[..., Any]] = {
    # Its scaled_dot_product_attention is this, with a scale that cannot be chosen.
    "attention": lambda q, k, v: (q @ k.transpose(-1, -2) * 0.125).softmax(-1) @ v,
    "blur": blur,
    "column_sums": lambda x: x.sum(0),
    "conv3x3": lambda x, w: x.conv2d(w, padding=1),
    "fused_gelu": lambda x, y, z: (x * y + z).gelu(),
    "layernorm": lambda x, gain, bias: x.layernorm() * gain + bias,
    "linear_gelu": lambda x, w, bias: x.linear(w.T, bias).gelu(),
    "matmul": lambda a, b: a @ b,
    "matmul_nt": lambda a, b: a @ b.transpose(-1, -2),
    "matmul_tn": lambda a, b: a.transpose(-1, -2) @ b,
    "matvec": lambda a, v: a @ v,
    "prefix_sum": lambda x: x.cumsum(),
    "row_sums": lambda x: x.sum(-1),
    "softmax": lambda x: x.softmax(-1),
    "total": lambda x: x.sum(),
    "transpose": lambda x: x.T.contiguous(),
    "vecmat": lambda v, a: v @ a,
}


def tensors_of(problem: Problem) -> list[Any]:
    return [Tensor.from_blob(each.ctypes.data, each.shape, dtype=each.dtype.name) for each in problem.arrays]


def idioms(problem: Problem) -> Idioms:
    def prepare() -> Work:
        DEVICE.allocator.free_cache()
        function, tensors = FUNCTIONS[problem.kind or ""], tensors_of(problem)
        jitted = TinyJit(lambda *inputs: function(*inputs).realize())

        def run() -> Any:
            result = jitted(*tensors)
            DEVICE.synchronize()
            return result

        run()  # TinyJit records the second call, and replays from the third
        return Work(run, lambda: [run().numpy()])

    return {"TinyJit": prepare} if problem.kind in FUNCTIONS else {}


def latency(problem: Problem) -> dict[str, float]:
    """From the Tensor expression to LLVM IR, and on to loaded machine code, with no cache of either."""
    function, tensors = FUNCTIONS[problem.kind or ""], tensors_of(problem)
    llvm_s = 0.0

    def compile_afresh(source: str) -> Any:
        nonlocal llvm_s
        start = time.perf_counter()
        code = DEVICE.compiler.compile(source)
        llvm_s += time.perf_counter() - start
        return code

    to_program_cache.clear()
    gc.collect()
    afresh = mock.patch.object(DEVICE.compiler, "compile_cached", compile_afresh)
    with afresh, Context(SCACHE=0), no_collection():
        start = time.perf_counter()
        calls = compile_linear(function(*tensors).schedule_linear()).src
        compiled = time.perf_counter()
        for call in calls:
            if call.src[0].op is Ops.PROGRAM:
                get_runtime("CPU", call.src[0], cache=False)
        loaded = time.perf_counter()
    return {"lower_ms": 1000 * (compiled - start - llvm_s), "runnable_ms": 1000 * (loaded - start)}


def describe() -> str:
    version = [ctypes.c_uint() for _ in range(3)]
    ctypes.CDLL(os.environ["LLVM_PATH"]).LLVMGetVersion(*map(ctypes.byref, version))
    llvm = ".".join(str(part.value) for part in version)
    return f"tinygrad {importlib.metadata.version('tinygrad')}, {type(DEVICE.renderer).__name__}, LLVM {llvm}"
