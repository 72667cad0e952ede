"""Write random NumPy kernels, and compare what Kernelscope makes of them with NumPy's own answers.

A kernel returns the value of every statement. NumPy runs each statement on the values that Kernelscope
gave for the earlier ones, so errors do not pile up. Kernel N depends on the seed and N alone.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from against_numpy import load_output
from blanks import Writer
from draft import Draft, RejectedError, Statement, Values
from harness import KERNELSCOPE, CheckError, run
from kernel_file import Array, as_in_a_file
from tolerance import agreement, once_lowered

STATEMENTS = 16
LOWERED_ONE_IN = 3
MOST_REFUSALS = 4


@dataclass
class Finding:
    kind: str
    message: str
    statement: Statement | None
    values: Values  # of the inputs and of the statements before it


def execute(draft: Draft, options: list[str]) -> list[Array]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "fuzzed.py").write_text(draft.source())
        command = ["run", f"{folder}/fuzzed.py", "--json", "--out", f"{folder}/result", *options]
        for parameter, value in draft.inputs.items():
            np.save(folder / parameter, as_in_a_file(value))
            command += ["--in", f"{parameter}={folder / parameter}.npy"]
        outputs = json.loads(run(KERNELSCOPE, *command))["outputs"]
        return [load_output(folder / f"result/out{i}.npy", each["dtype"]) for i, each in enumerate(outputs)]


def failure(draft: Draft, message: str) -> Finding:
    values = dict(draft.inputs)
    place = re.search(r"fuzzed\.py:(\d+):\d+: error: ", message)
    marked = place and re.search(r"# (v\d+)$", draft.source().splitlines()[int(place[1]) - 1])
    kind = "refused" if "ended with status 2" in message else "failed"
    summary = message[place.end() if place else 0 :].splitlines()[0]
    for statement in draft.statements:
        if marked and statement.name == marked[1]:
            return Finding(kind, summary, statement, values)
        values[statement.name] = statement.evaluate(values)
    return Finding(kind, summary, None, values)


def examine(draft: Draft, options: list[str]) -> Finding | None:
    try:
        outputs = execute(draft, options)
    except CheckError as error:
        return failure(draft, str(error))
    values = dict(draft.inputs)
    for statement, got in zip(draft.statements, outputs, strict=True):
        want = statement.evaluate(values)
        if (got.dtype, got.shape) != (want.dtype, want.shape):
            message = f"it is {got.dtype}{list(got.shape)}, expected {want.dtype}{list(want.shape)}"
            return Finding("wrong type", message, statement, values)
        judged = statement if "--step" in options else once_lowered(statement, values)
        if not (good := agreement(judged, values, got, want)).all():
            at = tuple(int(i) for i in np.argwhere(~good)[0])
            return Finding("wrong value", f"{list(at)} is {got[at]}, expected {want[at]}", statement, values)
        values[statement.name] = got if isinstance(want, np.ndarray) else got[()]
    return None


def alone(draft: Draft, statement: Statement, values: Values) -> Draft:
    """One statement, whose operands are inputs. An input without axes is a scalar."""
    return replace(draft, inputs={name: value[()] for name, value in values.items()}).keeping([statement])


def smaller(draft: Draft, finding: Finding) -> Iterator[Draft]:
    if finding.statement and len(draft.statements) > 1:
        yield alone(draft, finding.statement, finding.values)
    for dropped in reversed(draft.statements):
        yield draft.keeping([each for each in draft.statements if each != dropped])
    if draft.run_time_length:
        yield replace(draft, run_time_length=None)
    for length in sorted({size for value in draft.inputs.values() for size in value.shape if size > 1}):
        for part in (slice(length // 2), slice(length // 2, None), slice(length - 1)):
            inputs = {
                name: value[tuple(part if size == length else slice(None) for size in value.shape)]
                for name, value in draft.inputs.items()
            }
            yield replace(draft, inputs=inputs)


def shrink(draft: Draft, finding: Finding, options: list[str]) -> tuple[Draft, Finding]:
    for candidate in smaller(draft, finding):
        try:
            again = examine(candidate, options) if candidate.statements else None
        except RejectedError:
            continue
        if again and (again.kind, again.statement) == (finding.kind, finding.statement):
            return shrink(candidate, again, options)
    return draft, finding


def may_refuse(draft: Draft, finding: Finding, options: list[str]) -> bool:
    """A shape must fit for every value of a run-time size, which a phrase that fits one value need not."""
    if finding.kind != "refused" or not finding.statement:
        return False
    if not finding.statement.group.promised:
        return True
    fixed = replace(alone(draft, finding.statement, finding.values), run_time_length=None)
    return draft.run_time_length is not None and examine(fixed, options) is None


def report(number: int, draft: Draft, finding: Finding, arguments: argparse.Namespace) -> None:
    text = finding.statement.text.replace("\n", "; ") if finding.statement else "the kernel"
    parameters = ", ".join(draft.parameter(name, with_default=False) for name in draft.inputs)
    summary = f"{finding.kind}: {text} ({parameters}): {finding.message}"
    path = arguments.out / f"{arguments.seed}-{number}.py"
    arguments.out.mkdir(parents=True, exist_ok=True)
    path.write_text(f"# {summary}\n{draft.source(with_defaults=True)}")
    print(f"{path}: {summary}", flush=True)


def try_kernel(number: int, arguments: argparse.Namespace) -> Counter[str]:
    draft = Writer(Random(f"{arguments.seed} {number}")).write(STATEMENTS)
    turn, place = divmod(number, LOWERED_ONE_IN)
    options = ["--step", "0"] if place else ["--device", arguments.devices[turn % len(arguments.devices)]]
    counts = Counter(kernels=1)
    while draft.statements and counts["refusals"] < MOST_REFUSALS:
        finding = examine(draft, options)
        if not finding:
            return counts + Counter(statements=len(draft.statements))
        if not may_refuse(draft, finding, options):
            report(number, *shrink(draft, finding, options), arguments)
            return counts + Counter(findings=1)
        if arguments.verbose and finding.statement:
            print(f"kernel {number}: refused {finding.statement.text!r}: {finding.message}", flush=True)
        counts["refusals"] += 1
        draft = draft.keeping([each for each in draft.statements if each != finding.statement])
    return counts


def run_job(job: int, arguments: argparse.Namespace) -> Counter[str]:
    deadline = time.monotonic() + arguments.seconds
    counts: Counter[str] = Counter()
    with np.errstate(all="ignore"):
        for number in range(arguments.first + job, arguments.first + arguments.count, arguments.jobs):
            if time.monotonic() > deadline:
                break
            counts += try_kernel(number, arguments)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the first kernel's number")
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no kernel after this long")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--devices",
        nargs="+",
        default=["interp", "ptx-sim"],
        help=f"take turns to run one kernel in {LOWERED_ONE_IN}, lowered",
    )
    parser.add_argument("--out", type=Path, default=Path("fuzz-findings"), help="where reproducers go")
    parser.add_argument("--verbose", action="store_true", help="print the refusals that are allowed")
    arguments = parser.parse_args()
    if min(arguments.count, arguments.jobs) < 1:
        parser.error("--count and --jobs must be at least 1")
    with ProcessPoolExecutor(arguments.jobs) as pool:
        counts = sum(pool.map(partial(run_job, arguments=arguments), range(arguments.jobs)), Counter[str]())
    print(
        f"{counts['kernels']} kernels, {counts['findings']} with a finding; "
        f"{counts['statements']} statements agreed with NumPy, and {counts['refusals']} were refused"
    )
    return 1 if counts["findings"] else 0


if __name__ == "__main__":
    sys.exit(main())
