"""A peer's process. It lasts the whole run, and is stopped between its turns so that no thread spins."""

import json
import os
import select
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from against_numpy import load_output
from contest.case import PEER_EPSILONS, Case
from contest.machine import usable_cores
from contest.results import Turn
from harness import CheckError
from kernel_file import dtype_name

# By the name that --peers takes: the title, and the module.
PEERS = {
    "numpy": ("NumPy", "peers.with_numpy"),
    "torch": ("PyTorch", "peers.with_torch"),
    "compile": ("torch.compile", "peers.with_torch_compile"),
    "tinygrad": ("tinygrad", "peers.with_tinygrad"),
    "halide": ("Halide", "peers.with_halide"),
}
PREFIX = Path(os.environ.get("KERNELSCOPE_PEERS") or sys.prefix)
TESTS = Path(__file__).resolve().parents[2]
PATIENCE_S = 900  # torch.compile's first kernel takes minutes
# Huge pages, and freed memory kept for the next call, as Kernelscope's buffers have.
MALLOC = {"hugetlb": 1, "mmap_max": 0, "trim_threshold": 1 << 40, "arena_max": 1}
# PyTorch's aligned blocks leave scraps beside them. Kept in malloc's lists of small blocks, these stop the
# next call from getting the same block. The others keep those lists, which make LLVM quicker.
ALIGNED_MALLOC = MALLOC | {"tcache_count": 0, "mxfast": 0}


def environment(threads: int, cache: Path, malloc: dict[str, int]) -> dict[str, str]:
    # These two would keep OpenBLAS from choosing its best code for this processor.
    env = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    env |= {f"{pool}_NUM_THREADS": str(threads) for pool in ("OPENBLAS", "OMP", "MKL", "HL")}
    if threads == usable_cores():  # from the start, since OpenMP's threads spin while they wait
        env["OMP_PROC_BIND"] = "true"
    return env | {
        "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in malloc.items()),
        "PYTHONPATH": os.pathsep.join(
            [str(TESTS / "bench"), str(TESTS / "numpy"), env.get("PYTHONPATH", "")]
        ),
        "CC": shutil.which("cc") or "cc",
        "CXX": shutil.which("c++") or "c++",
        "TORCHINDUCTOR_CACHE_DIR": str(cache / "inductor"),
        "TORCHINDUCTOR_COMPILE_THREADS": "1",  # no pool of processes
        # tinygrad's settings
        "DEV": "CPU:LLVM",
        "CPU_COUNT": str(threads),
        "CACHEDB": str(cache / "tinygrad.db"),
        "BEAM": "0",
        "DEBUG": "0",
    }


class Peer:
    def __init__(self, name: str, module: str, threads: int, cache: Path) -> None:
        self.name, self.missing, self.description = name, False, ""
        self.command = [str(PREFIX / "bin/python"), "-P", "-m", "peers", module, str(threads), str(cache)]
        self.env = environment(threads, cache, ALIGNED_MALLOC if "torch" in module else MALLOC)
        self.process: subprocess.Popen[bytes] | None = None
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.loaded: Case | None = None
        self.idioms: list[str] = []
        self.prepared: set[str] = set()

    def greet(self) -> None:
        try:
            self.description = self.ask("describe")
        except CheckError as error:
            self.missing, self.description = True, str(error)
            self.end()

    def end(self) -> None:
        if process := self.process:
            self.process = self.loaded = None
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

    def start(self) -> subprocess.Popen[bytes]:
        """In a process group of its own, which the system ends if it is left behind while stopped."""
        self.log.truncate(self.log.seek(0))
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                self.command, 0, stdin=pipe, stdout=pipe, stderr=self.log, env=self.env, process_group=0
            )
        except OSError as error:
            raise CheckError(f"cannot start {self.command[0]}: {error.strerror}") from None

    def ask(self, method: str, **arguments: Any) -> Any:
        process = self.process = self.process or self.start()
        assert process.stdin and process.stdout
        os.killpg(process.pid, signal.SIGCONT)
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps([method, arguments]).encode() + b"\n")
        answered = select.select([process.stdout], [], [], PATIENCE_S)[0]
        if not answered or not (line := process.stdout.readline()):
            self.end()
            self.log.seek(0)
            last = self.log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise CheckError(f"its process ended: {last}" if answered else f"no answer in {PATIENCE_S} s")
        os.killpg(process.pid, signal.SIGSTOP)
        answer = json.loads(line)
        if "error" in answer:
            raise CheckError(answer["error"])
        return answer["value"]

    def load(self, case: Case) -> list[str]:
        """Its idioms for the kernel. After a crash, this starts it again."""
        if self.loaded is not case:
            self.idioms = self.ask(
                "load",
                name=case.kernel.name,
                kind=case.kind,
                folder=str(case.folder),
                dtypes={name: dtype_name(value) for name, value in case.kernel.inputs.items()},
                shape=case.answer[0].shape if case.answer else (),
            )
            self.loaded, self.prepared = case, set()
        return self.idioms

    def prepare(self, case: Case, idiom: str) -> None:
        self.load(case)
        if idiom not in self.prepared:
            with tempfile.TemporaryDirectory(dir=case.folder) as folder:
                dtypes = self.ask("prepare", idiom=idiom, folder=folder)
                outputs = [load_output(Path(folder, f"out{i}.npy"), each) for i, each in enumerate(dtypes)]
            case.verify(outputs, PEER_EPSILONS)
            self.prepared.add(idiom)

    def take_turn(self, case: Case, idiom: str, seconds: float) -> Turn:
        self.prepare(case, idiom)
        samples = self.ask("time", idiom=idiom, seconds=seconds)
        return {"min_ms": min(samples), "median_ms": statistics.median(samples), "samples": len(samples)}
