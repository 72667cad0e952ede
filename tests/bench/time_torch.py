"""Time one benchmark kernel in PyTorch, and print the result as JSON: python time_torch.py REQUEST.

gpu_check.py may send this file to another machine, so it stands alone. REQUEST is JSON: the kernel's `name`,
NumPy `source` and input `shapes`, and Kernelscope's `device`, its `description` and `simulated`.
"""

import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.nn import functional

WARM_UP_S = 0.2
BUDGET_S = 1.0
SAMPLE_S = 0.01  # long enough that waiting for the device does not show
TOLERANCE = 1e-3  # of the largest result: enough to tell that it is the same computation


def attention(q: Any, k: Any, v: Any) -> Any:
    batched = (
        each.reshape(1, -1, *each.shape[-2:]) for each in (q, k, v)
    )  # the fused kernels want four axes
    return functional.scaled_dot_product_attention(*batched, scale=0.125).reshape(q.shape)


def blur(x: Any) -> Any:
    return functional.avg_pool2d(x[None], 3, stride=1)[0]


# What a PyTorch user would write for each kernel, by its name without the size at the end.
KERNELS: dict[str, Callable[..., Any]] = {
    "attention": attention,
    "blur": blur,
    "conv3x3": lambda x, w: functional.conv2d(x, w, padding=1),
    "copy": torch.clone,
    "fused_gelu": lambda x, y, z: functional.gelu(torch.addcmul(z, x, y), approximate="tanh"),
    "layernorm": lambda x, gain, bias: functional.layer_norm(x, gain.shape, gain, bias),
    "linear_gelu": lambda x, w, bias: functional.gelu(functional.linear(x, w, bias), approximate="tanh"),
    "long_attention": attention,
    "matmul": torch.matmul,
    "matvec": torch.mv,
    "prefix_sum": lambda x: x.cumsum(0),
    "softmax": lambda x: x.softmax(-1),
    "total": torch.sum,
    "transpose": lambda x: x.T.contiguous(),
}


def same_hardware(device: str, description: str, simulated: bool) -> Any:
    kind, _, number = device.partition(":")
    if kind == "cuda":  # both number the cards as the driver does
        if not torch.cuda.is_available():
            sys.exit(f"PyTorch {torch.__version__} has no CUDA device")
        return torch.device("cuda", int(number or 0))
    if kind == "cpu" or simulated:
        return torch.device("cpu")
    for family in ("cuda", "xpu"):
        module: Any = getattr(torch, family, None)
        for index in range(module.device_count() if module else 0):
            if module.get_device_name(index) in description:
                return torch.device(family, index)
    sys.exit(f"PyTorch has no device like {description}")


def median_ms(work: Callable[[], Any], wait: Callable[[], None]) -> float:
    def seconds_each(repeats: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        wait()
        return (time.perf_counter() - start) / repeats

    def sample_for(seconds: float, repeats: int) -> list[float]:
        deadline = time.perf_counter() + seconds
        samples = [seconds_each(repeats)]
        while time.perf_counter() < deadline:
            samples.append(seconds_each(repeats))
        return samples

    repeats = max(1, round(SAMPLE_S / min(sample_for(WARM_UP_S, 1))))
    return 1000 * statistics.median(sample_for(BUDGET_S, repeats))


def main() -> None:
    request = json.loads(sys.argv[1])
    kernel = KERNELS.get(re.sub(r"_\d+$", "", request["name"]))
    if kernel is None:
        sys.exit(f"time_torch.py has no counterpart of {request['name']}")
    device = same_hardware(request["device"], request["description"], request["simulated"])
    module = getattr(torch, device.type)
    # Kernelscope computes in full f32.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True

    rng = np.random.default_rng(0)
    arrays = [rng.standard_normal(shape, "f4") + 0.3 for shape in request["shapes"]]
    tensors = [torch.from_numpy(array).to(device) for array in arrays]
    scope: dict[str, Any] = {"np": np}
    exec(f"from __future__ import annotations\n{request['source']}", scope)
    got, want = kernel(*tensors).cpu().numpy(), np.asarray(scope[request["name"]](*arrays))
    if got.shape != want.shape or not np.abs(got - want).max() <= TOLERANCE * np.abs(want).max():
        sys.exit(f"PyTorch's counterpart of {request['name']} does not give NumPy's result")

    on_cpu = device.type == "cpu"
    milliseconds = median_ms(lambda: kernel(*tensors), lambda: None if on_cpu else module.synchronize(device))
    where = "the CPU" if on_cpu else module.get_device_name(device)
    print(json.dumps({"median_ms": milliseconds, "description": f"PyTorch {torch.__version__} on {where}"}))


if __name__ == "__main__":
    main()
