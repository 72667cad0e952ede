"""The simulator's counts, and hand-edited code, as the command line and the REPL give them."""

import re
import sys
from pathlib import Path

from program import kernelscope, refuses, report, run_tests

SIMULATED = "pair.py --device ptx-sim"


def emit(code_format: str = "ptx") -> str:
    Path("pair.py").write_text("def pair(x: i32[1024], y: i32[1024]):\n    return x ^ y\n")
    return kernelscope(f"emit pair.py --format {code_format}").stdout


def edited(code: str, old: str, new: str) -> int:
    """Writes `edited.txt`, and returns the line of the first change."""
    Path("edited.txt").write_text(code.replace(old, new))
    return code[: code.index(old)].count("\n") + 1


def bench_counts_each_access_and_says_simulated() -> None:
    lines = emit().splitlines()
    answer = report(f"bench {SIMULATED}")
    assert answer["simulated"]
    [kernel] = answer["simulated_counts"]
    for access in kernel["accesses"]:
        assert access["instruction"] in lines[access["line"] - 1]
    for memory in ("x", "y", "out0"):
        assert sum(each["sectors"] for each in kernel["accesses"] if each["memory"] == memory) == 4096 // 32
    assert "simulated_counts" not in report("bench pair.py")
    for done in (kernelscope(f"bench {SIMULATED}"), kernelscope(f"repl {SIMULATED}", typed=":bench\n")):
        assert "Simulated counts" in done.stdout
        assert "sectors 384, bank conflicts 0" in done.stdout
        assert "GB/s" not in done.stdout


def edited_code_runs_and_is_checked() -> None:
    for code_format, device, xor, plus in (
        ("ptx", "ptx-sim", "xor.b32", "add.s32"),
        ("llvm", "cpu", "= xor ", "= add "),
    ):
        code = emit(code_format)
        command = f"run pair.py --device {device} --code edited.txt --check"
        edited(code, xor, xor)
        assert report(command)["check"]["ok"]
        edited(code, xor, plus)
        assert not report(command, 1)["check"]["ok"]


def bad_edits_are_reported_with_their_line() -> None:
    code = emit()
    command = f"run {SIMULATED} --code edited.txt"
    refuses(command, 2, "edited.txt: error: cannot read")
    line = edited(code, "xor.b32", "nand.b32")
    refuses(command, 2, f'PTX line {line}: the simulator does not know "nand.b32"')
    edited(code, "ks_", "renamed_")
    refuses(command, 2, "has no entry 'ks_")
    refuses("run pair.py --device interp --code edited.txt", 2, "does not run code from a text file")
    store = re.findall(r"st\.global\S* \[%\w+", code)[0]
    line = edited(code, store, f"{store}+4096")
    refuses(command, 3, f"PTX line {line}: thread 0 of block 0 writes")
    edited(code, "ret;", "again: bra again;")
    refuses(f"{command} --timeout 0.5", 3, "did not finish within 0.5 s")


if __name__ == "__main__":
    tests = [
        bench_counts_each_access_and_says_simulated,
        edited_code_runs_and_is_checked,
        bad_edits_are_reported_with_their_line,
    ]
    sys.exit(run_tests(tests))
