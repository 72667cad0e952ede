"""The speed targets, and whether a run's results meet them."""

import statistics
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from contest.kinds import GROUP_OF, GROUPS, Group
from contest.peer import PEERS
from contest.race import BASELINES
from contest.results import Result

TUNED = "tuned"
MEAN_RATIO = 2.0
LATENCY_RATIOS = {"lower_ms": ("source to LLVM IR", 30.0), "runnable_ms": ("source to runnable code", 5.0)}
WHOLE_RUN = {"wall_ms": ("wall time, ms", 150.0), "peak_mib": ("peak memory, MiB", 150.0)}
SCORE_SHARE = 0.5  # an array that holds less than this much of the score matrix is not that matrix

Figures = dict[str, float | None]  # None where nothing was measured


@dataclass
class Verdict:
    work: str
    measure: str
    side: str
    target: float
    at_most: bool = False
    complete: bool = True  # every kernel and peer that it speaks of was measured
    value: float | None = None
    missed_by: list[str] = field(default_factory=list)

    def meets(self, value: float) -> bool:
        return value < self.target if self.at_most else value >= self.target

    @property
    def holds(self) -> bool | None:
        """None when it cannot be told."""
        if self.value is None or (self.meets(self.value) and not self.complete):
            return None
        return self.meets(self.value)

    def known(self, figures: Figures) -> dict[str, float]:
        self.complete &= None not in figures.values()
        return {name: value for name, value in figures.items() if value is not None}

    def of_worst(self, figures: Figures) -> "Verdict":
        known = self.known(figures)
        self.value = (max if self.at_most else min)(known.values(), default=None)
        self.missed_by = [name for name, value in known.items() if not self.meets(value)]
        return self

    def of_mean(self, figures: Figures) -> "Verdict":
        known = self.known(figures)
        self.value = statistics.geometric_mean(known.values()) if known else None
        return self


def all_timed(results: list[Result], peers: Collection[str]) -> bool:
    return all(result.fastest(peer) for result in results for peer in peers)


def score_share(result: Result, side: str) -> float | None:
    largest = result.largest_temporary.get(side)
    return largest / result.scores if largest is not None and result.scores else None


def group_verdicts(group: Group, results: list[Result], side: str) -> Iterator[Verdict]:
    target = group.tuned_ratio if side == TUNED else group.ratio
    complete = all_timed(results, PEERS)
    ratio = Verdict(group.title, "lowest ratio to the fastest peer", side, target, complete=complete)
    yield ratio.of_worst({each.name: each.ratio(side, *PEERS) for each in results})
    if group.roofline_share:
        share = Verdict(group.title, "lowest share of the roofline", side, group.roofline_share)
        yield share.of_worst({each.name: each.share(side) for each in results})
    if scores := {each.name: score_share(each, side) for each in results if each.scores}:
        measure = "largest temporary over the score matrix"
        yield Verdict(group.title, measure, side, SCORE_SHARE, at_most=True).of_worst(scores)


def mean_verdicts(work: str, results: list[Result], side: str) -> Iterator[Verdict]:
    measure = "geometric mean to the better of NumPy and PyTorch"
    speed = Verdict(work, measure, side, MEAN_RATIO, complete=all_timed(results, BASELINES))
    yield speed.of_mean({each.name: each.ratio(side, *BASELINES) for each in results})
    if side != TUNED:
        for key, (title, target) in LATENCY_RATIOS.items():
            latency = Verdict(work, f"{title}, geometric mean to tinygrad", side, target)
            yield latency.of_mean({each.name: each.latency_ratio(side, key) for each in results})


def verdicts(
    results: list[Result], sides: list[str], subsets: dict[str, list[str]], whole_runs: dict[str, Figures]
) -> Iterator[Verdict]:
    """The means are given for each of the subsets, which are lists of kernels under a title."""
    for group in GROUPS:
        if members := [each for each in results if GROUP_OF.get(each.kind or "") is group]:
            for side in sides:
                yield from group_verdicts(group, members, side)
    for title, names in subsets.items():
        for side in sides:
            yield from mean_verdicts(title, [each for each in results if each.name in names], side)
    for side, figures in whole_runs.items():
        for key, (title, target) in WHOLE_RUN.items():
            yield Verdict("`run` on a small kernel", title, side, target, at_most=True, value=figures[key])
