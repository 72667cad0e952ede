"""Emit each kernel of the given files, and have the format's own validator judge the code."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import KERNELSCOPE, CheckError, run, skip_without, tally
from kernel_file import kernel_names

# For each format its targets, and for each of those the command that takes the code's path.
VALIDATORS = {
    "llvm": {
        target: ["opt", "-passes=verify", "-disable-output"]
        for target in ("host", "x86-64-v3", "sapphirerapids", "apple-m1")
    },
    # Optimising is most of ptxas's time, so only one target pays for it.
    "ptx": {
        sm: ["ptxas", f"-arch={sm}", "-O3" if sm == "sm_90a" else "-O0", "-o", os.devnull]
        for sm in ("sm_75", "sm_80", "sm_89", "sm_90a")
    },
    "spv": {
        "vulkan": ["spirv-val", "--target-env", "vulkan1.1"],
        "opencl": ["spirv-val", "--target-env", "opencl1.2"],
    },
}


def emit(path: Path, kernel: str, code_format: str, target: str, code: Path) -> None:
    options = ["--kernel", kernel, "--format", code_format, "--target", target]
    # With a ptxas on its PATH, emit would run that too.
    run(KERNELSCOPE, "emit", path, *options, "-o", code, env={**os.environ, "PATH": ""})


def validate(path: Path, kernel: str, code_format: str, target: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        code = Path(folder) / f"{kernel}.{code_format}"
        emit(path, kernel, code_format, target, code)
        run(*VALIDATORS[code_format][target], code)


def accepts_as_one_module(path: Path, kernels: list[str], target: str) -> bool:
    """Starting ptxas takes longer than assembling a small kernel, so first try a file's kernels together."""
    with tempfile.TemporaryDirectory() as folder:
        code = Path(folder) / "all.ptx"
        headers, bodies = set(), []
        try:
            for number, kernel in enumerate(kernels):
                emit(path, kernel, "ptx", target, code)
                header, _, body = code.read_text().partition("\n\n")
                headers.add(header)
                bodies.append(body.replace(".entry ", f".entry k{number}_"))
            code.write_text("\n".join([*headers, *bodies]))
            run(*VALIDATORS["ptx"][target], code)
        except CheckError:
            return False
    return True


def checks(path: Path, code_format: str, target: str) -> Iterator[tuple[str, Callable[[], None]]]:
    kernels = kernel_names(path.read_text())
    accepted = code_format == "ptx" and accepts_as_one_module(path, kernels, target)
    for kernel in kernels:
        check = (lambda: None) if accepted else partial(validate, path, kernel, code_format, target)
        yield f"{path.name}: {kernel} for {target}", check


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=VALIDATORS)
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    targets = VALIDATORS[arguments.format]
    for tool, *_ in targets.values():
        if not shutil.which(tool):
            skip_without(tool)
    return tally(
        check
        for path in arguments.files
        for target in targets
        for check in checks(path, arguments.format, target)
    )


if __name__ == "__main__":
    sys.exit(main())
