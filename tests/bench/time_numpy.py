"""Time one kernel in NumPy, and print the result as JSON: python time_numpy.py FILE.

bench.py runs this as a process of its own, so that OpenBLAS's spinning threads end with it.
"""

import json
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

from kernel_file import read_kernels

WARM_UP_S = 0.2
BUDGET_S = 1.0
MIN_SAMPLES = 5


def main() -> None:
    # Left to itself, einsum does not use BLAS.
    np.einsum = partial(np.einsum, optimize=True)
    [kernel] = read_kernels(Path(sys.argv[1]).read_text())

    def sample_for(seconds: float, at_least: int) -> list[float]:
        samples: list[float] = []
        deadline = time.perf_counter() + seconds
        while len(samples) < at_least or time.perf_counter() < deadline:
            start = time.perf_counter()
            for output in kernel.call(kernel.inputs.values()):
                np.ascontiguousarray(output)  # Kernelscope writes a result out, where NumPy may return a view
            samples.append(1000 * (time.perf_counter() - start))
        return samples

    with np.errstate(all="ignore"):
        sample_for(WARM_UP_S, 1)
        samples = sample_for(BUDGET_S, MIN_SAMPLES)
    blas = [
        "{internal_api} {version} ({architecture}, {num_threads} threads)".format_map(pool)
        for pool in threadpool_info()
        if pool["internal_api"] == "openblas"
    ]
    description = f"NumPy {np.__version__} with {', '.join(blas) or 'a BLAS that is not OpenBLAS'}"
    print(json.dumps({"median_ms": statistics.median(samples), "description": description}))


if __name__ == "__main__":
    main()
