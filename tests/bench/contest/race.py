"""Timing one kernel: every side is checked, and then all take short turns, round after round."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from contest.case import Case, WrongResultError
from contest.ours import Ours
from contest.peer import Peer
from contest.results import Entry, Limit, Result, Turn
from contest.roofline import Roofline
from harness import CheckError

BASELINES = ("numpy", "torch")  # the better of these is what the geometric mean is against
IDIOM_MARGIN = 1.3
PEER_MARGIN = 2.5
FIRST_TURN_DOUBT = 1.5
LIMIT_MARGIN = 2
LATENCY_ROUNDS = 3

Turns = list[tuple[Entry, Callable[[], Turn]]]


@contextmanager
def recording_failure(entry: Entry) -> Iterator[None]:
    try:
        yield
    except CheckError as error:
        entry.failure = "wrong" if isinstance(error, WrongResultError) else "failed"
        entry.reason = str(error)


def is_contender(entry: Entry, peers: list[Entry]) -> bool:
    """Whether more turns could make a peer's entry matter. Noise only adds time, so minimums decide."""
    timed = [each for each in peers if each.timed]
    if not entry.timed:
        return not entry.failure
    own = min(each.min_ms for each in timed if each.side == entry.side)
    rivals = [each for each in timed if each.side in BASELINES] if entry.side in BASELINES else timed
    doubt = FIRST_TURN_DOUBT if len(entry.turns) == 1 else 1
    return entry.min_ms <= doubt * min(IDIOM_MARGIN * own, PEER_MARGIN * min(each.min_ms for each in rivals))


@dataclass
class Race:
    ours: list[Ours]
    peers: list[Peer]
    roofline: Roofline
    rounds: int
    turn_s: float
    our_turn_s: float | None

    def enter_ours(self, case: Case, result: Result) -> Turns:
        turns: Turns = []
        for side in self.ours:
            result.entries.append(entry := Entry(side.name, "tuned" if side.tune_s else "default"))
            with recording_failure(entry):
                side.prepare(case)
                if result.scores:
                    result.largest_temporary[side.name] = side.largest_temporary(case)
                turns.append((entry, partial(side.take_turn, case, self.our_turn_s)))
        return turns

    def enter_peer(self, peer: Peer, case: Case, result: Result) -> Turns:
        whole = Entry(peer.name, "", failure="missing" if peer.missing else None)
        idioms: list[str] = []
        if not peer.missing:
            with recording_failure(whole):
                idioms = peer.load(case)
        if whole.failure:
            result.entries.append(whole)
        turns: Turns = []
        for idiom in idioms:
            result.entries.append(entry := Entry(peer.name, idiom))
            with recording_failure(entry):
                peer.prepare(case, idiom)
                turns.append((entry, partial(peer.take_turn, case, idiom, self.turn_s)))
        return turns

    def measure_roofline(self, case: Case, result: Result) -> None:
        """Only the limit that binds is measured again. Operations and bytes are as `bench` counts them."""
        ours = result.fastest(*(side.name for side in self.ours))
        if not ours or ours.turns[0]["device"] != "cpu":
            return
        if not result.limits:
            first = ours.turns[0]
            units = {"GFLOP/s": "gflop_per_s", "GB/s": "gb_per_s"}
            result.limits = [
                Limit(unit, first[key] * first["median_ms"] * 1e6) for unit, key in units.items()
            ]
        inputs = case.kernel.inputs.values()
        dtype = "f64" if any(each.dtype == np.float64 for each in inputs) else "f32"
        read = sum(each.nbytes for each in inputs)
        written = max(0, round(result.limits[1].amount) - read)
        probes = [partial(self.roofline.gflop_per_s, dtype), partial(self.roofline.gb_per_s, read, written)]
        binding = result.roofline
        for limit, probe in zip(result.limits, probes, strict=True):
            if not binding or LIMIT_MARGIN * limit.ms >= binding.ms:
                limit.rates.append(probe())

    def measure_latency(self, case: Case, result: Result) -> None:
        entry = result.fastest("tinygrad")
        if entry and len(result.tinygrad_latency) < LATENCY_ROUNDS:
            [tinygrad] = (peer for peer in self.peers if peer.name == "tinygrad")
            with recording_failure(entry):
                tinygrad.load(case)
                result.tinygrad_latency.append(tinygrad.ask("latency"))

    def run(self, case: Case) -> Result:
        result = Result(case.kernel.name, case.kind, scores=score_count(case))
        ours = self.enter_ours(case, result)
        theirs = [turn for peer in self.peers for turn in self.enter_peer(peer, case, result)]
        for number in range(self.rounds):
            rivals = [entry for entry, _ in theirs]
            turns = ours + [(entry, turn) for entry, turn in theirs if is_contender(entry, rivals)]
            for entry, take_turn in turns[:: -1 if number % 2 else 1]:  # so that a drift favours nobody
                if not entry.failure:
                    with recording_failure(entry):
                        entry.turns.append(take_turn())
            self.measure_roofline(case, result)
            self.measure_latency(case, result)
        return result


def score_count(case: Case) -> int | None:
    shapes = [each.shape for each in case.kernel.inputs.values()]
    if case.kind != "attention" or len(shapes) != 3 or min(map(len, shapes)) < 2:
        return None
    return math.prod(shapes[0][:-1]) * int(shapes[1][-2])
