"""Time kernels in Kernelscope and in NumPy, in turns and with the same threads, and check their results.

Options after `--` go to `kernelscope run` and `kernelscope bench`.
"""

import argparse
import json
import os
import platform
import re
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from against_numpy import check
from harness import KERNELSCOPE, CheckError, run, split_arguments
from kernel_file import Kernel, kernel_names, read_kernels

HERE = Path(__file__).resolve().parent
SETTLE_S = 0.3  # OpenBLAS's threads spin for a while after this process has checked a result
COLUMNS = ["kernelscope_ms", "numpy_ms", "speed-up", "lower_ms", "compile_ms"]

Report = dict[str, Any]


@dataclass
class Rounds:
    """What each side printed, round by round."""

    ours: list[Report]
    numpy: list[Report]

    def cells(self) -> list[str]:
        ours, numpy = median(self.ours, "median_ms"), median(self.numpy, "median_ms")
        ratio = "simulated" if self.ours[0]["simulated"] else f"{numpy / ours:.2f}" if ours else "-"
        costs = (f"{median(self.ours, key):.1f}" for key in ("lower_ms", "compile_ms"))
        return [f"{ours:.3f}", f"{numpy:.3f}", ratio, *costs]


def median(reports: list[Report], key: str) -> float:
    return statistics.median(float(report[key]) for report in reports)


def measure(kernel: Kernel, threads: int, count: int, options: list[str]) -> Rounds:
    # These two would keep OpenBLAS from choosing its best code for this processor.
    env = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    env["OPENBLAS_NUM_THREADS"] = str(threads)
    rounds = Rounds([], [])
    with tempfile.TemporaryDirectory() as folder:
        files = kernel.save(Path(folder))
        time.sleep(SETTLE_S)
        for _ in range(count):
            ours = run(KERNELSCOPE, "bench", *files, "--json", "--threads", str(threads), *options)
            rounds.ours.append(json.loads(ours))
            rounds.numpy.append(json.loads(run(sys.executable, HERE / "time_numpy.py", files[0], env=env)))
    return rounds


def processor() -> str:
    if sys.platform == "darwin":
        return run("sysctl", "-n", "machdep.cpu.brand_string").strip()
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parse_arguments(own: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("kernels", nargs="*", metavar="KERNEL", help="default: all of the file's")
    parser.add_argument("--file", type=Path, default=HERE / "kernels/speed.py", help="another kernel file")
    parser.add_argument("--threads", type=int, default=usable_cores(), help="default: one for each core")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each side gets (default: 3)")
    arguments = parser.parse_intermixed_args(own)
    if min(arguments.threads, arguments.rounds) < 1:
        parser.error("--threads and --rounds must be at least 1")
    try:
        known = kernel_names(arguments.file.read_text())
    except (OSError, SyntaxError, ValueError) as error:
        parser.error(f"cannot read {arguments.file}: {error}")
    if not known:
        parser.error(f"{arguments.file} has no kernel")
    if unknown := [name for name in arguments.kernels if name not in known]:
        parser.error(f"there is no kernel '{unknown[0]}'; the kernels are {', '.join(known)}")
    arguments.kernels = arguments.kernels or known
    return arguments


def main() -> int:
    own, options = split_arguments()
    arguments = parse_arguments(own)
    width = max(len(name) for name in ["kernel", *arguments.kernels])

    def print_row(name: str, cells: list[str]) -> None:
        print(name.ljust(width), *(cell.rjust(len(COLUMNS[0])) for cell in cells), flush=True)

    print_row("kernel", COLUMNS)
    rounds, failed = None, False
    for kernel in read_kernels(arguments.file.read_text(), arguments.kernels):
        try:
            check(kernel, options)
            rounds = measure(kernel, arguments.threads, arguments.rounds, options)
            print_row(kernel.name, rounds.cells())
        except CheckError as error:
            print_row(kernel.name, [f"FAILED: {error}"])
            failed = True
    if rounds:
        ours = rounds.ours[0]
        print(f"\nMedians of {arguments.rounds} rounds on {processor()}. Speed-up is NumPy's time over ours.")
        how = "simulated" if ours["simulated"] else f"{ours['threads']} threads"
        print(f"Kernelscope on {ours['device']} ({how}).")
        print(f"{rounds.numpy[0]['description']}. Outside BLAS, NumPy uses one thread.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
