"""Emit each kernel of the given files, and have the format's own validator judge the code."""

import argparse
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import KERNELSCOPE, run, skip_without, tally
from kernel_file import kernel_names

# For each format its targets, and for each of those the command that takes the code's path.
VALIDATORS = {
    "llvm": {
        target: ["opt", "-passes=verify", "-disable-output"]
        for target in ("host", "x86-64-v3", "sapphirerapids", "apple-m1")
    },
    "ptx": {sm: ["ptxas", f"-arch={sm}", "-o", os.devnull] for sm in ("sm_75", "sm_80", "sm_89", "sm_90a")},
    "spv": {"vulkan": ["spirv-val", "--target-env", "vulkan1.1"]},
}


def validate(path: Path, kernel: str, code_format: str, target: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        code = Path(folder) / f"{kernel}.{code_format}"
        run(
            KERNELSCOPE,
            "emit",
            path,
            "--kernel",
            kernel,
            "--format",
            code_format,
            "--target",
            target,
            "-o",
            code,
            env={**os.environ, "PATH": ""},  # or emit would run ptxas too
        )
        run(*VALIDATORS[code_format][target], code)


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
        (f"{path.name}: {kernel} for {target}", partial(validate, path, kernel, arguments.format, target))
        for path in arguments.files
        for kernel in kernel_names(path.read_text())
        for target in targets
    )


if __name__ == "__main__":
    sys.exit(main())
