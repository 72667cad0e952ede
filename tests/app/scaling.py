"""Measure how Kernelscope's own time grows with a program: each kind of graph at two sizes, ten times apart.

./dev exec python tests/app/scaling.py [--size N] [--phase PHASE]... [GRAPH...]

The times are processor seconds, less those of starting the program.
"""

import argparse
import contextlib
import resource
import subprocess
import tempfile
from pathlib import Path

KERNELSCOPE = Path(__file__).resolve().parents[2] / "build/kernelscope"
# Each is a kernel whose graph grows in proportion to N.
GRAPHS = {
    "chain": """
def f(x: f32[64]):
    for i in range(N):
        x = x * 0.5 + i
    return x
""",
    "wide": """
def f(x: f32[N, 64]):
    total = x[0]
    for i in range(1, N):
        total = total + np.abs(x[i] - i)
    return total
""",
    "stencil": """
def f(x: f32[32, 32]):
    for i in range(N):
        p = np.pad(x, 1)
        x = (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:]) * 0.25
    return x
""",
    "softmax": """
def f(x: f32[16, 64]):
    for i in range(N):
        e = np.exp(x - x.max(axis=1, keepdims=True))
        x = e / e.sum(axis=1, keepdims=True)
    return x
""",
    "layers": """
def f(x: f32[16, 32], w: f32[32, 32]):
    for i in range(N):
        x = np.maximum(x @ w, 0)
    return x
""",
    "outputs": """
def f(x: f32[64]):
    results = ()
    for i in range(N):
        results += (x * i,)
    return results
""",
    "loops": """
def f(x: f32[64]):
    for i in range(N):
        for j in ks.loop(63):
            x[j] = x[j] + x[j + 1]
    return x
""",
}
# A phase includes all that leads up to it, but the last two start from the file that `lower` has written.
PHASES = {
    "read": "lower k.py --step 0",
    "interpret": "run k.py --step 0",
    "llvm": "emit k.py --format llvm --target x86-64-v3",
    "ptx": "emit k.py --format ptx -o k.ptx",
    "spirv": "emit k.py --format spv -o k.spv",
    "lower": "lower k.py --target x86-64-v3 -o k.uop",
    "read_uop": "lower k.uop --step 0",
    "interpret_uop": "run k.uop --step 0",
}


def seconds(arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    # With no PATH it finds no ptxas, whose time is not ours.
    subprocess.run([KERNELSCOPE, *arguments.split()], stdout=subprocess.DEVNULL, env={"PATH": ""}, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(graph: str, size: int, phases: list[str]) -> list[float]:
    Path("k.py").write_text(f"import numpy as np\nimport kernelscope as ks\nN = {size}\n{GRAPHS[graph]}")
    return [seconds(PHASES[phase]) for phase in phases]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", metavar="GRAPH", help=", ".join(GRAPHS))
    parser.add_argument("--size", type=int, default=30, help="the smaller N")
    parser.add_argument("--phase", action="append", choices=PHASES)
    options = parser.parse_args()
    phases = options.phase or list(PHASES)
    print(f"{'graph':8} {'phase':14} {options.size:8} {10 * options.size:8}  ratio")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for graph in options.graphs or GRAPHS:
            times = [measure(graph, size, phases) for size in (1, options.size, 10 * options.size)]
            for phase, start, small, large in zip(phases, *times, strict=True):
                ratio = f"{(large - start) / (small - start):6.1f}" if small > 1.5 * start else "     -"
                print(f"{graph:8} {phase:14} {small - start:8.3f} {large - start:8.3f} {ratio}", flush=True)


if __name__ == "__main__":
    main()
