"""What was measured for one kernel, and the figures that follow from it."""

import statistics
from dataclasses import dataclass, field
from typing import Any

# What one turn gave. A timing has `min_ms` and `median_ms`; Kernelscope's is all of `bench --json`.
Turn = dict[str, Any]


def median(turns: list[Turn], key: str) -> float:
    return statistics.median(float(turn[key]) for turn in turns)


@dataclass
class Entry:
    """One way in which one side computes the kernel."""

    side: str
    idiom: str
    turns: list[Turn] = field(default_factory=list)
    failure: str | None = None  # "missing", "failed" or "wrong"
    reason: str = ""

    @property
    def timed(self) -> bool:
        return bool(self.turns) and not self.failure

    @property
    def ms(self) -> float:
        return median(self.turns, "median_ms")

    @property
    def min_ms(self) -> float:
        return min(float(turn["min_ms"]) for turn in self.turns)


@dataclass
class Limit:
    """One side of the roofline: how much the kernel needs, and the machine's rate in each round."""

    unit: str
    amount: float
    rates: list[float] = field(default_factory=list)  # in billions a second

    @property
    def rate(self) -> float:
        return statistics.median(self.rates)

    @property
    def ms(self) -> float:
        return self.amount / self.rate / 1e6


@dataclass
class Result:
    name: str
    kind: str | None
    entries: list[Entry] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    tinygrad_latency: list[Turn] = field(default_factory=list)
    # For attention: the elements of the score matrix, and by side those of our largest temporary.
    scores: int | None = None
    largest_temporary: dict[str, int] = field(default_factory=dict)

    def fastest(self, *sides: str) -> Entry | None:
        timed = (each for each in self.entries if each.side in sides and each.timed)
        return min(timed, key=lambda each: each.ms, default=None)

    def real(self, side: str) -> Entry | None:
        """Our entry, unless its time is a simulator's."""
        ours = self.fastest(side)
        return ours if ours and ours.ms > 0 and not ours.turns[0]["simulated"] else None

    def ratio(self, side: str, *peers: str) -> float | None:
        ours, theirs = self.real(side), self.fastest(*peers)
        return theirs.ms / ours.ms if ours and theirs else None

    def round_ratios(self, side: str, *peers: str) -> list[float]:
        """The same ratio in each round alone, which shows the noise."""
        ours, theirs = self.real(side), self.fastest(*peers)
        pairs = zip(ours.turns, theirs.turns, strict=False) if ours and theirs else ()
        return [peer["median_ms"] / own["median_ms"] for own, peer in pairs]

    @property
    def roofline(self) -> Limit | None:
        return max((each for each in self.limits if each.rates), key=lambda each: each.ms, default=None)

    def share(self, side: str) -> float | None:
        ours = self.real(side)
        return self.roofline.ms / ours.ms if ours and self.roofline else None

    def latencies(self, side: str) -> dict[str, float] | None:
        """Milliseconds from source to generated code, and from source to runnable code."""
        if side == "tinygrad":
            turns = self.tinygrad_latency
        else:
            ours = self.fastest(side)
            turns = [t | {"runnable_ms": t["lower_ms"] + t["compile_ms"]} for t in ours.turns] if ours else []
        return {key: median(turns, key) for key in ("lower_ms", "runnable_ms")} if turns else None

    def latency_ratio(self, side: str, key: str) -> float | None:
        ours, theirs = self.latencies(side), self.latencies("tinygrad")
        entry = self.fastest(side)
        through_llvm = entry and entry.turns[0]["device"] == "cpu"
        return theirs[key] / ours[key] if ours and theirs and through_llvm else None
