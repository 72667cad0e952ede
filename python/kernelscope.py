"""The `ks.` functions of kernel files, for running those files in Python.

Here every loop runs one iteration after another. Start a kernel file with
`from __future__ import annotations`, so that Python does not evaluate `f32[4, 8]`.
"""

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

__all__ = ["grid", "loop", "shared", "threads"]


def loop(start: SupportsIndex, stop: SupportsIndex | None = None, step: SupportsIndex = 1) -> range:
    """A loop that stays a loop, where `range` is unrolled."""
    return range(0, start, step) if stop is None else range(start, stop, step)


def grid(start: SupportsIndex, stop: SupportsIndex | None = None, step: SupportsIndex = 1) -> range:
    """A loop over workgroups, which Kernelscope runs at the same time."""
    return loop(start, stop, step)


def threads(start: SupportsIndex, stop: SupportsIndex | None = None, step: SupportsIndex = 1) -> range:
    """A loop over the threads of one workgroup, which all finish it before any goes on."""
    return loop(start, stop, step)


def shared(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros in the memory that a workgroup's threads share."""
    return np.zeros(shape, dtype)
