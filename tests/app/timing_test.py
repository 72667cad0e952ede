"""`tune`, `compare` and cold timing. Where a time decides, the two sides differ many times over."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from harness import KERNELSCOPE, TIMEOUT_S
from program import kernelscope, refuses, report, run_tests

MATMUL = 'def product(a: f32["n", 128], b: f32[128, 128]):\n    return a @ b\n'
POOR = "# schedule cpu: reorder out0.j out0.i\n"


def tune_prints_a_line_that_gives_its_schedule() -> None:
    Path("poor.py").write_text(POOR + MATMUL)
    done = kernelscope("tune poor.py --set n=99 --budget 1.5 --json")
    result = json.loads(done.stdout)
    assert "tried" in done.stderr
    assert result["after_ms"] < result["before_ms"]
    assert result["tried"] >= 2
    assert all(each["why"] == "stopped" for each in result["rejected"]), result
    assert result["line"] == f"# schedule cpu: {result['schedule']}"
    Path("pasted.py").write_text(f"{result['line']}\n{MATMUL}")
    given = kernelscope(f"emit poor.py --format llvm --schedule {shlex.quote(result['schedule'])}")
    assert kernelscope("emit pasted.py --format llvm").stdout == given.stdout
    assert report("run pasted.py --set n=37 --check")["check"]["ok"]


def tune_and_compare_work_on_each_kind_of_device() -> None:
    # The tests' own drivers for cuda and level-zero, where they have been built.
    tests = Path(KERNELSCOPE).parent / "tests"
    os.environ["LD_LIBRARY_PATH"] = f"{tests}/ptx/cuda/mock:{tests}/spirv/shim"
    os.environ |= {"MOCK_CUDA_CARDS": "80", "MOCK_CUDA_VERSION": "12040"}
    Path("two.py").write_text(
        "def f(x: f32[64, 8]):\n    return (x * x).sum(axis=1)\n"
        "def wide(x: f32[64, 8]):\n    return (x.astype(np.float64) * x).sum(axis=1).astype(np.float32)\n"
    )
    try:
        for device in report("devices")["devices"]:
            if not device["available"] or device["name"] == "cpu":
                continue
            options = f"two.py --device {device['name']} --kernel f"
            result = report(f"tune {options} --budget 0.3")
            assert result["simulated"] == device["simulated"]
            assert all(each["why"] == "stopped" for each in result["rejected"]), result
            assert report(f"compare {options} --kernel wide --budget 0.01")["agree"], device
            if device["name"] == "cuda":
                assert report(f"bench {options} --cold --budget 0.05")["cold"]
            else:
                refuses(f"bench {options} --cold", 2, "cannot empty its caches")
    finally:
        del os.environ["LD_LIBRARY_PATH"]


def an_interrupt_gives_the_best_so_far() -> None:
    Path("poor.py").write_text(POOR + MATMUL)
    command = [KERNELSCOPE, "tune", "poor.py", "--set", "n=99", "--budget", "1000", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        assert any("tried" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=TIMEOUT_S)[0])
    assert (process.returncode, result["cancelled"]) == (0, True)
    assert result["after_ms"] < result["before_ms"]


def compare_takes_two_files_two_kernels_or_two_schedules() -> None:
    Path("plain.py").write_text(MATMUL)
    Path("poor.py").write_text(POOR + MATMUL.replace("a:", "left:").replace("a @", "left @"))
    for arguments, verdict in [
        ("plain.py poor.py", "slower"),
        ("poor.py", "slower"),
        ("plain.py --schedule '' --schedule 'vector out0.j 8; unroll out0.j 2; unroll out0.i 4'", "faster"),
    ]:
        result = report(f"compare {arguments} --set n=128 --threads 1 --budget 0.7")
        low, high = result["interval"]
        assert (result["verdict"], result["agree"]) == (verdict, True), result
        assert low < result["ratio"] < high
        assert (result["ratio"] > 1) == (verdict == "slower")
    result = report("compare sample.py --kernel pair --kernel softmax --cold --budget 0.1")
    assert (result["agree"], result["cold"]) == (False, True)
    assert "number of outputs" in result["difference"]


def the_repl_has_all_three() -> None:
    Path("poor.py").write_text(POOR + MATMUL)
    text = kernelscope(
        "repl poor.py --set n=99", typed=":compare\n:tune! 0.3\n:options\n:bench --cold"
    ).stdout
    assert "slower: B takes" in text
    line = next(line for line in text.splitlines() if line.startswith("# schedule cpu: "))
    assert text.count(line.removeprefix("# schedule cpu: ")) == 2
    assert "from cold caches" in text


def bad_input_is_refused() -> None:
    Path("wrong.rules").write_text("wrong: mul(x, y) -> add(x, y)   if is_float(x)")
    kernelscope("lower sample.py -o late.uop")
    for arguments, status, message in [
        ("tune sample.py --budget 0", 2, "a budget is above 0"),
        ("compare sample.py --budget nan", 2, "a budget is above 0"),
        ("bench sample.py --budget -1", 2, "a budget is above 0"),
        ("tune late.uop", 2, "has been scheduled already"),
        ("tune sample.py --schedule 'split nothing 2'", 2, "there is no axis 'nothing'"),
        ("tune sample.py --kernel columns", 2, "the size n has no value"),
        ("tune sample.py --rules wrong.rules", 1, "result is wrong"),
        ("tune sample.py --device cpu:7", 3, "is not available"),
        ("compare sample.py missing.py", 2, "missing.py: error: cannot read the file"),
        ("compare sample.py wild.uop", 3, "crashed with SIGSEGV"),
        ("run sample.py --kernel pair --kernel softmax", 2, "--kernel is given 2 times"),
    ]:
        refuses(arguments, status, message)


if __name__ == "__main__":
    tests = [
        tune_prints_a_line_that_gives_its_schedule,
        tune_and_compare_work_on_each_kind_of_device,
        an_interrupt_gives_the_best_so_far,
        compare_takes_two_files_two_kernels_or_two_schedules,
        the_repl_has_all_three,
        bad_input_is_refused,
    ]
    sys.exit(run_tests(tests))
