"""What follows the table of times: the ratios, the targets, and the machine."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from contest import machine, tables
from contest.peer import PEERS
from contest.race import Race
from contest.results import Result
from contest.targets import verdicts
from contest.whole_run import measure_whole_run

MACHINE_LINES = {  # each by one of the keys that it needs
    "processor": "{processor}, {threads} threads, transparent huge pages: {huge_pages}",
    "f32_gflop_per_s": "FMA peak: {f32_gflop_per_s:.0f} GFLOP/s in f32, {f64_gflop_per_s:.0f} in f64",
    "read_gb_per_s": "Main memory: {read_gb_per_s:.1f} GB/s reading, {copy_gb_per_s:.1f} copying",
}


def subsets_of(files: dict[Path, list[str]]) -> dict[str, list[str]]:
    every = [name for each in files.values() for name in each]
    by_file = {f"{len(each)} of {path.name}": each for path, each in files.items()}
    return by_file | ({f"all {len(every)}": every} if len(files) > 1 else {})


def describe_machine(race: Race, with_memory: bool) -> dict[str, Any]:
    return {
        "processor": machine.processor(),
        "threads": race.roofline.threads,
        "huge_pages": machine.huge_pages(),
        **race.roofline.peaks(),
        **(race.roofline.main_memory() if with_memory else {}),
    }


def kernel_json(result: Result, ours: list[str]) -> dict[str, Any]:
    return asdict(result) | {
        "ms": {each.side: best.ms for each in result.entries if (best := result.fastest(each.side))},
        "ratio": {side: result.ratio(side, *PEERS) for side in ours},
        "roofline_share": {side: result.share(side) for side in ours},
    }


def summarise(race: Race, results: list[Result], files: dict[Path, list[str]], brief: bool) -> dict[str, Any]:
    """Prints the tables and returns their figures. Main memory takes seconds, so `brief` leaves it out."""
    ours = [side.name for side in race.ours]
    ran = [side for side in race.ours if not side.tune_s and any(each.real(side.name) for each in results)]
    whole_runs = {
        side.name: measure_whole_run(side.target, race.roofline.threads) for side in ran if side.target
    }
    judged = list(verdicts(results, ours, subsets_of(files), whole_runs))
    about = describe_machine(race, with_memory=not brief)
    compilers = [side.name for side in race.ours if not side.tune_s]
    compilers += [peer.name for peer in race.peers if peer.name == "tinygrad"]
    print("", tables.ratios_table(results, ours), sep="\n")
    print("", tables.latency_table(results, compilers), sep="\n")
    print("", tables.targets_table(judged, ours), sep="\n")
    print(
        f"\nRounds: {race.rounds}. A ratio is the peer's time over ours, with its range by round in brackets."
    )
    if any(each.value is not None and each.holds is None for each in judged):
        print("Incomplete: it holds so far, but a peer or a kernel has no time.")
    print(
        "", *(f"- {line.format_map(about)}" for key, line in MACHINE_LINES.items() if key in about), sep="\n"
    )
    return {
        "machine": about,
        "kernels": [kernel_json(each, ours) for each in results],
        "targets": [asdict(each) | {"holds": each.holds} for each in judged],
        "whole_run": whole_runs,
    }
