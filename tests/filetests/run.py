"""Run each PASS/NAME.uop through that one pass, and compare the text with PASS/NAME.expected.

    ./dev exec python tests/filetests/run.py --update     # rewrites the expectations

The graph that comes out must also compute what went in, so a wrong expectation cannot be recorded.
"""

import difflib
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
KERNELSCOPE = os.environ.get("KERNELSCOPE", "kernelscope")


def problem_with(path: Path, update: bool) -> str:
    options = [str(path), "--until", path.parent.name]
    for command in (["run", "--check"], ["lower"]):
        done = subprocess.run([KERNELSCOPE, *command, *options], capture_output=True, text=True, check=False)
        if done.returncode:
            return done.stdout + done.stderr
    nodes = done.stdout.partition("\n\n")[2]  # The header is the same from pass to pass.
    expected = path.with_suffix(".expected")
    if update:
        expected.write_text(nodes)
    old = expected.read_text() if expected.exists() else ""
    return "".join(difflib.unified_diff(old.splitlines(True), nodes.splitlines(True), "expected", "got"))


def main() -> int:
    paths = sorted(HERE.glob("*/*.uop"))
    problems = {path: problem_with(path, "--update" in sys.argv) for path in paths}
    for path, problem in problems.items():
        if problem:
            print(f"{path.relative_to(HERE)}:\n{problem}")
    return 1 if any(problems.values()) or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
