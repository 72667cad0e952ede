"""The speed targets, and whether a run's results meet them."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from contest.kinds import GROUP_OF, GROUPS, Group
from contest.peer import PEERS
from contest.race import BASELINES
from contest.results import Result

TUNED = "tuned"
MEAN_RATIO = 2.0
LATENCY_RATIOS = {"lower_ms": ("source to LLVM IR", 30.0), "runnable_ms": ("source to runnable code", 5.0)}
WHOLE_RUN = {"wall_ms": ("wall time, ms", 150.0), "peak_mib": ("peak memory, MiB", 150.0)}
SCORE_SHARE = 0.5  # an array that holds less than this much of the score matrix is not that matrix


@dataclass
class Verdict:
    work: str
    measure: str
    side: str
    target: float
    value: float | None  # None if nothing was measured
    short: list[str]  # the kernels that miss it, or else lack a figure
    at_most: bool = False
    complete: bool = True

    @property
    def holds(self) -> bool | None:
        """None when it cannot be told."""
        if self.value is None:
            return None
        met = self.value < self.target if self.at_most else self.value >= self.target
        return None if met and not self.complete else met


Figures = dict[str, float | None]  # by kernel


def worst(
    work: str, measure: str, side: str, target: float, figures: Figures, at_most: bool = False
) -> Verdict:
    known = [value for value in figures.values() if value is not None]
    short = [
        name
        for name, value in figures.items()
        if value is None or (value >= target if at_most else value < target)
    ]
    value = (max if at_most else min)(known, default=None)
    return Verdict(
        work, measure, side, target, value, short if known else [], at_most, len(known) == len(figures)
    )


def mean(work: str, measure: str, side: str, target: float, figures: Figures) -> Verdict:
    known = [value for value in figures.values() if value is not None]
    lacking = [name for name, value in figures.items() if value is None and known]
    value = statistics.geometric_mean(known) if known else None
    return Verdict(work, measure, side, target, value, lacking, complete=not lacking)


def score_share(result: Result, side: str) -> float | None:
    largest = result.largest_temporary.get(side)
    return largest / result.scores if largest is not None and result.scores else None


def group_verdicts(group: Group, results: list[Result], side: str) -> Iterator[Verdict]:
    target = group.tuned_ratio if side == TUNED else group.ratio
    ratios = {each.name: each.ratio(side, *PEERS) for each in results}
    yield worst(group.title, "lowest ratio to the fastest peer", side, target, ratios)
    if group.roofline_share:
        shares = {each.name: each.share(side) for each in results}
        yield worst(group.title, "lowest share of the roofline", side, group.roofline_share, shares)
    if scores := {each.name: score_share(each, side) for each in results if each.scores}:
        yield worst(
            group.title, "largest temporary over the score matrix", side, SCORE_SHARE, scores, at_most=True
        )


def mean_verdicts(work: str, results: list[Result], side: str) -> Iterator[Verdict]:
    ratios = {each.name: each.ratio(side, *BASELINES) for each in results}
    yield mean(work, "geometric mean to the better of NumPy and PyTorch", side, MEAN_RATIO, ratios)
    if side != TUNED:
        for key, (title, target) in LATENCY_RATIOS.items():
            ratios = {each.name: each.latency_ratio(side, key) for each in results}
            yield mean(work, f"{title}, geometric mean to tinygrad", side, target, ratios)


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
            yield Verdict(
                "a whole `run` of a small kernel", title, side, target, figures[key], [], at_most=True
            )
