"""The kernels as Halide algorithms. As a program, it schedules one and compiles it into an object file:

    python halide_pipelines.py PATH.o REQUEST

REQUEST is JSON: `kind`, `element_bytes`, the shapes of `inputs` and `output`, `threads` and `autoscheduler`.
Without it, the object file is Halide's run-time library. Halide lists axes innermost first.
"""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import halide as hl

x, y, z, n = (hl.Var(name) for name in "xyzn")


class Input:
    """A dense buffer, whose sizes are known when it is compiled."""

    def __init__(self, name: str, dtype: Any, shape: list[int]) -> None:
        self.sizes = shape[::-1]
        self.param = hl.ImageParam(dtype, len(shape), name)
        self.param.set_estimates([(0, size) for size in self.sizes])
        fix_layout(self.param, self.sizes)

    def __getitem__(self, index: Any) -> Any:
        return self.param[index]

    def axis(self, number: int) -> Any:
        return hl.RDom([(0, self.sizes[number])]).x

    def outer(self, inner: int) -> list[Any]:
        """Variables for the axes around the innermost few."""
        return [x, y, z, n][inner : len(self.sizes)]


def fix_layout(buffer: Any, sizes: list[int]) -> None:
    buffer.set_host_alignment(64)
    for axis, size in enumerate(sizes):
        buffer.dim(axis).set_bounds(0, size).set_stride(math.prod(sizes[:axis]))


def define(axes: list[Any], value: Any) -> Any:
    function = hl.Func()
    function[tuple(axes)] = value
    return function


def summed(axes: list[Any], term: Any) -> Any:
    """An update, not `hl.sum`, whose loop no schedule can move."""
    function = hl.Func()
    function[tuple(axes)] += term
    return function


def gelu(value: Any) -> Any:
    """Through `exp`, which Halide vectorises. Its `tanh` calls the C library for each element."""
    inner = hl.f32(-2 * 0.7978845608) * (value + hl.f32(0.044715) * value * value * value)
    return value / (1 + hl.exp(inner))


def matmul(a: Input, b: Input) -> Any:
    r, rest = a.axis(0), a.outer(2)
    return summed([x, y, *rest], a[r, y, *rest] * b[x, r, *rest])


def matmul_tn(a: Input, b: Input) -> Any:
    r = a.axis(1)
    return summed([x, y], a[y, r] * b[x, r])


def matmul_nt(a: Input, b: Input) -> Any:
    r = a.axis(0)
    transposed = define([x, y], b[y, hl.clamp(x, 0, b.sizes[1] - 1)])  # Adams2019's tiles may overhang
    return summed([x, y], a[r, y] * transposed[x, r])


def linear_gelu(inputs: Input, w: Input, bias: Input) -> Any:
    return define([x, y], gelu(matmul_nt(inputs, w)[x, y] + bias[x]))


def exponentials(values: Any, r: Any, rest: list[Any]) -> tuple[Any, Any]:
    """Softmax's numerators, and each row's sum of them."""
    highest = define(rest, hl.Float(32).min())
    highest[tuple(rest)] = hl.max(highest[tuple(rest)], values[r, *rest])
    e = define([x, *rest], hl.exp(values[x, *rest] - highest[tuple(rest)]))
    return e, summed(rest, e[r, *rest])


def softmax(values: Input) -> Any:
    e, sums = exponentials(values, values.axis(0), [y])
    return define([x, y], e[x, y] / sums[y])


def attention(q: Input, k: Input, v: Input) -> Any:
    depth, key, rest = q.axis(0), k.axis(1), q.outer(2)
    keys = define([x, y, *rest], k[y, x, *rest] * hl.f32(0.125))
    scores = summed([x, y, *rest], q[depth, y, *rest] * keys[x, depth, *rest])
    e, sums = exponentials(scores, key, [y, *rest])
    weighted = summed([x, y, *rest], e[key, y, *rest] * v[x, key, *rest])
    return define([x, y, *rest], weighted[x, y, *rest] / sums[y, *rest])


def layernorm(values: Input, gain: Input, bias: Input) -> Any:
    r, count = values.axis(0), values.sizes[0]
    centred = define([x, y], values[x, y] - summed([y], values[r, y])[y] / count)
    squares = summed([y], centred[r, y] * centred[r, y])
    scale = define([y], 1 / hl.sqrt(squares[y] / count + hl.f32(1e-5)))
    return define([x, y], centred[x, y] * scale[y] * gain[x] + bias[x])


def conv3x3(image: Input, w: Input) -> Any:
    padded = hl.BoundaryConditions.constant_exterior(
        image.param, hl.f32(0), [(0, s) for s in image.sizes[:2]]
    )
    r = hl.RDom([(0, size) for size in w.sizes[:3]])
    return summed([x, y, z, n], padded[x + r.x - 1, y + r.y - 1, r.z, n] * w[r.x, r.y, r.z, z])


def blur(image: Input) -> Any:
    across = define([x, y], (image[x, y] + image[x + 1, y] + image[x + 2, y]) / 3)
    return define([x, y], (across[x, y] + across[x, y + 1] + across[x, y + 2]) / 3)


def prefix_sum(values: Input) -> Any:
    r, sums = hl.RDom([(1, values.sizes[0] - 1)]).x, define([x], values[x])
    sums[r] += sums[r - 1]
    return sums


def sum_over(r: Any, term: Callable[[Any], Any]) -> Any:
    return summed([x], term(r))


PIPELINES: dict[str, Callable[..., Any]] = {
    "attention": attention,
    "blur": blur,
    "column_sums": lambda a: sum_over(a.axis(1), lambda r: a[x, r]),
    "conv3x3": conv3x3,
    "fused_gelu": lambda a, b, c: define([x], gelu(a[x] * b[x] + c[x])),
    "layernorm": layernorm,
    "linear_gelu": linear_gelu,
    "matmul": matmul,
    "matmul_nt": matmul_nt,
    "matmul_tn": matmul_tn,
    "matvec": lambda a, v: sum_over(a.axis(0), lambda r: a[r, x] * v[r]),
    "prefix_sum": prefix_sum,
    "row_sums": lambda a: sum_over(a.axis(0), lambda r: a[r, x]),
    "softmax": softmax,
    "total": lambda a: summed([], a[a.axis(0)]),
    "transpose": lambda a: define([x, y], a[y, x]),
    "vecmat": lambda v, a: sum_over(a.axis(1), lambda r: v[r] * a[x, r]),
}


def as_output(function: Any, sizes: list[int]) -> Any:
    """A reduction gets a stage after it, in whose tiles it can then keep its sums in registers."""
    axes = [x, y, z, n][: len(sizes)]
    output = define(axes, function[tuple(axes)]) if function.has_update_definition() else function
    output.set_estimates([(0, size) for size in sizes])
    fix_layout(output.output_buffer(), sizes)
    return output


def compile_pipeline(path: str, request: dict[str, Any]) -> None:
    scheduler = request["autoscheduler"]
    [plugin] = Path(hl.install_dir()).glob(f"lib*/libautoschedule_{scheduler.lower()}.*")
    hl.load_plugin(str(plugin))
    dtype = hl.Float(8 * request["element_bytes"])
    inputs = [Input(f"input{i}", dtype, shape) for i, shape in enumerate(request["inputs"])]
    pipeline = hl.Pipeline(as_output(PIPELINES[request["kind"]](*inputs), request["output"][::-1]))
    target = hl.get_host_target().with_feature(hl.TargetFeature.NoRuntime)
    options = {"parallelism": str(request["threads"])}
    if (scheduler, request["kind"]) == ("Adams2019", "conv3x3"):
        options["beam_size"] = "8"  # its usual 32 takes minutes on seven loops
    pipeline.apply_autoscheduler(target, hl.AutoschedulerParams(scheduler, options))
    pipeline.compile_to_object(path, [each.param for each in inputs], "pipeline", target)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        compile_pipeline(sys.argv[1], json.loads(sys.argv[2]))
    else:
        hl.compile_standalone_runtime(sys.argv[1], hl.get_host_target())
