"""Time kernels in Kernelscope and in tuned libraries, in turns and with the same threads.

Every result is checked. Options after `--` go to kernelscope. docs/benchmark.md gives the method.
Exit status: 0 done, whether or not the targets hold; 1 a kernel failed or was wrong in Kernelscope.
"""

import argparse
import json
import math
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

from contest import machine, tables
from contest.case import Case
from contest.ours import Ours, takes_budget
from contest.peer import PEERS, Peer
from contest.race import Race
from contest.report import summarise
from contest.results import Result
from contest.roofline import Roofline
from contest.targets import TUNED
from harness import KERNELSCOPE, CheckError, run, split_arguments
from kernel_file import kernel_names, read_kernels

KERNELS = Path(__file__).resolve().parent / "kernels"
FILES = [KERNELS / "speed.py", KERNELS / "varied.py"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kernelscope/bench")


def names(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, text.split(","))))


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def choose_kernels(
    parser: argparse.ArgumentParser, files: list[Path], wanted: list[str]
) -> dict[Path, list[str]]:
    known = {}
    for path in files:
        try:
            known[path] = kernel_names(path.read_text())
        except (OSError, SyntaxError, ValueError) as error:
            parser.error(f"cannot read {path}: {error}")
        if not known[path]:
            parser.error(f"{path} has no kernel")
    every = [name for each in known.values() for name in each]
    if unknown := [name for name in wanted if name not in every]:
        parser.error(f"there is no kernel '{unknown[0]}'; the kernels are {', '.join(every)}")
    chosen = {path: [name for name in each if name in (wanted or every)] for path, each in known.items()}
    return {path: each for path, each in chosen.items() if each}


def parse_arguments(own: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("kernels", nargs="*", metavar="KERNEL", help="default: all")
    add("--file", type=Path, help="a kernel file, in place of tests/bench/kernels/speed.py and varied.py")
    add("--peers", type=names, default=list(PEERS), metavar="A,B", help=f"default: {','.join(PEERS)}")
    add("--targets", type=names, metavar="A,B", help="default: host, and x86-64-v3 if it runs here")
    add("--tune", type=seconds, metavar="SECONDS", help="also time each kernel after tuning it for so long")
    add("--threads", type=int, default=machine.usable_cores(), help="default: one for each core")
    add("--rounds", type=int, default=5, help="turns that each side gets (default: 5)")
    add("--turn", type=seconds, default=0.12, metavar="SECONDS", help="the length of one (default: 0.12)")
    add("--prepare", action="store_true", help="only check the results, and fill the peers' caches")
    add("--json", action="store_true", help="print every measurement as JSON, and the tables to stderr")
    arguments = parser.parse_intermixed_args(own)
    if min(arguments.threads, arguments.rounds) < 1:
        parser.error("--threads and --rounds must be at least 1")
    if unknown := [name for name in arguments.peers if name not in PEERS]:
        parser.error(f"there is no peer '{unknown[0]}'; the peers are {', '.join(PEERS)}")
    arguments.files = choose_kernels(parser, [arguments.file] if arguments.file else FILES, arguments.kernels)
    return arguments


def our_sides(arguments: argparse.Namespace, options: list[str]) -> list[Ours]:
    options = [f"--threads={arguments.threads}", *options]
    if arguments.targets or not any(each.partition("=")[0] in ("--device", "--target") for each in options):
        targets = arguments.targets or ["host", *(["x86-64-v3"] if "avx2" in machine.features() else [])]
        sides = [Ours(target, [f"--target={target}", *options], target) for target in targets]
    else:
        sides = [Ours("Kernelscope", options)]
    return sides + ([Ours(TUNED, sides[0].options, tune_s=arguments.tune)] if arguments.tune else [])


def start_peers(arguments: argparse.Namespace, ending: ExitStack) -> list[Peer]:
    peers = [Peer(name, PEERS[name][1], arguments.threads, CACHE) for name in arguments.peers]
    for peer in peers:
        ending.callback(peer.end)
    with ThreadPoolExecutor() as pool:
        list(pool.map(Peer.greet, peers))
    return peers


def time_kernels(race: Race, files: dict[Path, list[str]]) -> Iterator[Result]:
    sides = [side.name for side in race.ours] + [peer.name for peer in race.peers]
    layout = tables.times_layout([name for each in files.values() for name in each], sides)
    print(layout.head(), flush=True)
    for path, chosen in files.items():
        for kernel in read_kernels(path.read_text(), chosen):
            with tempfile.TemporaryDirectory() as folder:
                result = race.run(Case(kernel, Path(folder)))
            print(layout.row([kernel.name, *(tables.time_cell(result, side) for side in sides)]), flush=True)
            yield result


def benchmark(arguments: argparse.Namespace, options: list[str]) -> tuple[dict[str, Any], bool]:
    """The report, and whether Kernelscope got every kernel right."""
    CACHE.mkdir(parents=True, exist_ok=True)
    versions = {"Kernelscope": " ".join([run(KERNELSCOPE, "--version").strip(), *options])}
    rounds = 0 if arguments.prepare else arguments.rounds
    our_turn = arguments.turn if takes_budget() else None
    ours, roofline = our_sides(arguments, options), Roofline(arguments.threads, CACHE)
    with ExitStack() as ending:
        race = Race(ours, start_peers(arguments, ending), roofline, rounds, arguments.turn, our_turn)
        results = list(time_kernels(race, arguments.files))
    report: dict[str, Any] = {"kernels": list(map(asdict, results))}
    if rounds:
        report = summarise(race, results, arguments.files, brief=bool(arguments.kernels))
    versions |= {PEERS[p.name][0]: ("missing: " if p.missing else "") + p.description for p in race.peers}
    for line in [*(f"- {name}: {version}" for name, version in versions.items()), *tables.failures(results)]:
        print(line)
    right = not any(each.failure for result in results for each in result.entries if each.side not in PEERS)
    return report | {"versions": versions}, right


def main() -> int:
    own, options = split_arguments()
    arguments = parse_arguments(own)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to end the peers and remove the inputs
    try:
        with redirect_stdout(sys.stderr if arguments.json else sys.stdout):
            report, right = benchmark(arguments, options)
    except CheckError as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # `| head` has seen enough, and Python would complain when it flushes
        os._exit(128 + signal.SIGPIPE)
    if arguments.json:
        print(json.dumps(report))
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
