"""Add up an array with a tree in shared memory."""

import numpy as np

import kernelscope as ks

N = 1048576
GROUPS = 64
LEVELS = 8
THREADS = 2**LEVELS


def shared_sum(x: f32[N]):
    partial = np.empty(GROUPS, np.float32)
    for group in ks.grid(GROUPS):
        sums = ks.shared(THREADS, np.float32)
        # Neighbouring threads read neighbouring
        # elements, which a GPU fetches together.
        for t in ks.threads(THREADS):
            first = group * THREADS + t
            total = 0.0
            for i in ks.loop(first, N, GROUPS * THREADS):
                total += x[i]
            sums[t] = total
        # `range` is unrolled. At each level half
        # as many threads add the other half in.
        for level in reversed(range(LEVELS)):
            for t in ks.threads(2**level):
                sums[t] += sums[t + 2**level]
        partial[group] = sums[0]
    # Workgroups cannot wait for each other, so
    # the last step is a kernel of its own.
    return partial.sum()
