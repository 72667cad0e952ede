"""What a peer is asked to compute, and what it answers with."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kernel_file import Array, numpy_dtype

CACHE_LINE = 64
# Arrays of a round size that start at equal offsets in their pages fight over cache sets. Kernelscope
# staggers its buffers, so the peers' are staggered too.
STAGGER_BYTES = 4096 + 9 * CACHE_LINE
STAGGERS = itertools.cycle(range(16))
ALIGNMENT = 1 << 17


def empty(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """An array that starts on a cache line, which NumPy's own need not."""
    size, stagger = math.prod(shape) * dtype.itemsize, next(STAGGERS) * STAGGER_BYTES
    memory = np.empty(ALIGNMENT + stagger + size, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT + stagger
    return memory[start : start + size].view(dtype).reshape(shape)


def load(path: Path, dtype: str) -> Array:
    stored = np.load(path, mmap_mode="r")
    array = empty(stored.shape, numpy_dtype(dtype))
    array[...] = stored
    return array


@dataclass
class Problem:
    name: str
    kind: str | None
    source: str
    inputs: dict[str, Array]
    shape: tuple[int, ...]  # of the first output
    threads: int
    cache: Path  # for what a peer compiles

    @property
    def arrays(self) -> list[Array]:
        return list(self.inputs.values())

    def new_output(self) -> Array:
        return empty(self.shape, self.arrays[0].dtype)


@dataclass
class Work:
    run: Callable[[], object]  # what is timed; it returns when the result is in memory
    outputs: Callable[[], list[Array]]  # it may run once more to get them


Idioms = dict[str, Callable[[], Work]]  # by name; calling one compiles it
