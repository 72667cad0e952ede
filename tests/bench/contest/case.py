"""One kernel made ready for all sides: its inputs in files, and the answer that each must give."""

from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

from against_numpy import RANDOM_EPSILONS, difference
from contest.kinds import kind_of
from harness import CheckError
from kernel_file import Array, Kernel, is_float

OUR_EPSILONS = RANDOM_EPSILONS[4]
# Libraries add long sums up one by one. This much still tells that the computation is the same, and for
# f32 it is too little for 16-bit arithmetic.
PEER_EPSILONS = 4096
CHUNK = 1 << 16  # elements that stay in the cache through a comparison's several steps


class WrongResultError(CheckError):
    pass


def agrees(got: Array, want: Array, epsilons: int) -> bool:
    """Relative to each element and to the typical one, since sums cancel."""
    if got.shape != want.shape or got.dtype not in (np.float32, np.float64) or not is_float(want):
        return False
    got, want = got.reshape(-1), want.reshape(-1)
    slack = epsilons * float(np.finfo(got.dtype).eps)
    with np.errstate(all="ignore"):
        typical = np.sqrt(np.square(want).mean()) if want.size else 0
        chunks = ((got[at : at + CHUNK], want[at : at + CHUNK]) for at in range(0, want.size, CHUNK))
        return bool(np.isfinite(typical)) and all(
            (np.abs(a - b) <= slack * (np.abs(b) + typical)).all() for a, b in chunks
        )


class Case:
    def __init__(self, kernel: Kernel, folder: Path) -> None:
        self.kernel, self.folder, self.kind = kernel, folder, kind_of(kernel.name)
        self.arguments = kernel.save(folder)
        with mock.patch.object(np, "einsum", partial(np.einsum, optimize=True)):
            try:
                answer = kernel.reference(widen=True)
            except (TypeError, ValueError):  # it reads its inputs' bits, so it has no meaning in float64
                answer = kernel.reference()
        self.answer = [np.asarray(each, order="C") for each in answer]

    def verify(self, outputs: list[Array], epsilons: int) -> None:
        """Against the float64 answer. The tests' slower rules decide on integers, narrow floats and NaN."""
        pairs = zip(outputs, self.answer, strict=False)
        if len(outputs) == len(self.answer) and all(agrees(*pair, epsilons) for pair in pairs):
            return
        if problem := difference(self.kernel, outputs):
            raise WrongResultError(problem)
