"""Pack a build without LLVM or the window into a folder that runs anywhere, and check that it does.

Run it as `./dev portable`, which makes that build.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = Path(sys.prefix)
PROGRAMS = ["kernelscope", "kernelscope-worker"]
COPIED = ["examples", "python", "tests/bench", "tests/numpy"]  # they find each other by these paths
LIMIT_MIB = 40
GPU_CHECK = """#!/bin/sh
# Compares a device with NumPy, then times it beside PyTorch. --help says more.
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
export KERNELSCOPE="$here/kernelscope" PYTHONPATH="$here/python:$here/tests/numpy"
exec "${PYTHON:-python3}" "$here/tests/bench/gpu_check.py" "$@"
"""


def run(*command: str | Path, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    if done.returncode != 0:
        sys.exit(f"portable: `{' '.join(map(str, command))}` failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def libraries(listing: str) -> dict[str, Path]:
    """Each library's file, from what `ldd` prints."""
    return {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/.*) \(0x", listing)}


def install(source: Path, target: Path, search_path: str) -> None:
    run("llvm-strip", "--strip-unneeded", source, "-o", target)
    run("patchelf", "--set-rpath", search_path, target)


def pack(build: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "lib").mkdir(parents=True)
    # The worker opens this one itself. Containers often have a Vulkan driver and no loader.
    needed = {"libvulkan.so.1": (ENVIRONMENT / "lib/libvulkan.so.1").resolve()}
    for program in PROGRAMS:
        install(build / program, folder / program, "$ORIGIN/lib")
        needed |= libraries(run("ldd", build / program))
    for name, path in needed.items():
        if path.is_relative_to(ENVIRONMENT.resolve()):  # the others are glibc
            install(path, folder / "lib" / name, "$ORIGIN")
    for name in COPIED:
        shutil.copytree(
            ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "CMakeLists.txt")
        )
    (folder / "gpu-check").write_text(GPU_CHECK)
    (folder / "gpu-check").chmod(0o755)


def check(folder: Path, sysroot: Path) -> None:
    """Runs a copy in another place, on the old glibc and with nothing else."""
    glibc = (sysroot / "lib64").resolve()
    loader, bare = glibc / "ld-linux-x86-64.so.2", {"LD_LIBRARY_PATH": str(glibc)}
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch).resolve() / "another place")
        for program in PROGRAMS:
            run("patchelf", "--set-interpreter", loader, copy / program)
            for name, path in libraries(run(loader, "--list", copy / program, env=bare)).items():
                if path.parent not in (copy / "lib", glibc):
                    sys.exit(f"portable: {program} takes {name} from outside the folder: {path}")
        kernel: list[str | Path] = [copy / "examples/saxpy.py", "--set", "n=1000"]
        run(copy / "kernelscope", "run", *kernel, "--device", "ptx-sim", "--check", env=bare)
        run(copy / "kernelscope", "emit", *kernel, "--format", "spirv", env=bare)


def main() -> None:
    build, sysroot = map(Path, sys.argv[1:])
    folder = build / "kernelscope-portable"
    pack(build, folder)
    mebibytes = sum(os.path.getsize(file) for file in folder.rglob("*") if file.is_file()) / 2**20
    if mebibytes >= LIMIT_MIB:
        sys.exit(f"portable: the folder takes {mebibytes:.1f} MiB, and must stay under {LIMIT_MIB}")
    check(folder, sysroot)
    print(f"portable: {mebibytes:.1f} MiB", file=sys.stderr)
    print(folder)


if __name__ == "__main__":
    main()
