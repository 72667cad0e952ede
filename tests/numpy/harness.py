"""What the Python tests and the benchmark share: running programs, counting results, and skipping."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

KERNELSCOPE = os.environ.get("KERNELSCOPE", str(Path(__file__).resolve().parents[2] / "build/kernelscope"))
TIMEOUT_S = 300
SKIPPED = 77  # the exit status that CMakeLists.txt gives this meaning


class CheckError(Exception):
    """One check has failed. The others go on."""


def run(*command: str | Path, env: dict[str, str] | None = None, timeout: float = TIMEOUT_S) -> str:
    """Return what the command prints, if it succeeds."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=timeout, env=env, check=False
        )
    except subprocess.TimeoutExpired:
        raise CheckError(f"{name} gave no answer in {timeout:g} s") from None
    except OSError as error:
        sys.exit(f"cannot start {command[0]}: {error.strerror}")
    if done.returncode:
        raise CheckError(
            f"{name} ended with status {done.returncode}: {(done.stderr or done.stdout).strip()}"
        )
    return done.stdout


def skip_without(what: str) -> NoReturn:
    """End the test as skipped, or as failed when the variable CI is set."""
    if os.environ.get("CI"):
        sys.exit(f"CI must provide {what}")
    print(f"skipped: needs {what}")
    sys.exit(SKIPPED)


def tally(checks: Iterable[tuple[str, Callable[[], None]]]) -> int:
    """Run named checks, print those that fail and the totals, and return an exit status."""
    passed = failed = 0
    for name, check in checks:
        try:
            check()
            passed += 1
        except CheckError as error:
            print(f"{name}: {error}", flush=True)
            failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


def split_arguments() -> tuple[list[str], list[str]]:
    """The script's own arguments, and those after `--`."""
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    return sys.argv[1:split], sys.argv[split + 1 :]
