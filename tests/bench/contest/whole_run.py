"""The wall time and peak memory of a whole `kernelscope run` on a small kernel, its worker included."""

import re
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from harness import KERNELSCOPE, run

SMALL_KERNEL = """import numpy as np

def softmax(x: f32[64, 128]):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)
"""
TIMED_RUNS = 9
WATCHED_RUNS = 3


def peaks_kib(pid: str) -> dict[str, int]:
    """The highest resident size so far, of a process and of all below it."""
    peaks, pending = {}, [pid]
    while pending:
        folder = Path("/proc", pending.pop())
        with suppress(OSError):  # it has ended
            if found := re.search(r"^VmHWM:\s*(\d+)", (folder / "status").read_text(), re.MULTILINE):
                peaks[folder.name] = int(found[1])
            pending += [
                child for task in folder.glob("task/*/children") for child in task.read_text().split()
            ]
    return peaks


def peak_mib(command: list[str]) -> float | None:
    """The sum of each process's own peak. `wait4` would give only the larger, so this watches /proc."""
    peaks: dict[str, int] = {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peaks |= peaks_kib(str(process.pid))
    return sum(peaks.values()) / 1024 if len(peaks) > 1 else None  # without the worker it would be too low


def wall_ms(command: list[str]) -> float:
    start = time.perf_counter()
    run(*command)
    return 1000 * (time.perf_counter() - start)


def measure_whole_run(target: str, threads: int) -> dict[str, float | None]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "small.py").write_text(SMALL_KERNEL)
        command = [KERNELSCOPE, "run", f"{folder}/small.py", f"--target={target}", f"--threads={threads}"]
        wall = statistics.median(wall_ms(command) for _ in range(TIMED_RUNS))
        peak = max(filter(None, (peak_mib(command) for _ in range(WATCHED_RUNS))), default=None)
    return {"wall_ms": wall, "peak_mib": peak}
