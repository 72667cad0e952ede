"""Kernelscope's side: the program, called as a user calls it."""

import json
import math
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from against_numpy import outputs_of
from contest.case import OUR_EPSILONS, Case
from contest.results import Turn
from harness import KERNELSCOPE, TIMEOUT_S, run


def takes_budget() -> bool:
    """KERNELSCOPE may name an older release, whose turns always last up to a second."""
    return "--budget" in run(KERNELSCOPE, "bench", "--help")


@dataclass
class Ours:
    name: str
    options: list[str]
    target: str | None = None  # unless the options choose another device
    tune_s: float | None = None
    schedule: str | None = None  # what `tune` found for the kernel at hand

    def scheduled(self) -> list[str]:
        return self.options if self.schedule is None else [*self.options, f"--schedule={self.schedule}"]

    def prepare(self, case: Case) -> None:
        if self.tune_s:
            command = ["tune", *case.arguments, f"--budget={self.tune_s}", "--json", *self.options]
            self.schedule = json.loads(run(KERNELSCOPE, *command, timeout=self.tune_s + TIMEOUT_S))[
                "schedule"
            ]
        with tempfile.TemporaryDirectory(dir=case.folder) as folder:
            case.verify(outputs_of([*case.arguments, *self.scheduled()], Path(folder)), OUR_EPSILONS)

    def take_turn(self, case: Case, seconds: float | None) -> Turn:
        budget = [f"--budget={seconds}"] if seconds else []
        return dict(
            json.loads(run(KERNELSCOPE, "bench", *case.arguments, "--json", *budget, *self.scheduled()))
        )

    def largest_temporary(self, case: Case) -> int:
        """The elements of the largest array in the lowered graph that is no input and no output."""
        graph = run(KERNELSCOPE, "lower", *case.arguments, *self.scheduled())
        shapes = re.findall(r"%(?!out\d+ )\S+ = (?:buffer|define_local)\(\[([\d, ]*)\]", graph)
        return max((math.prod(map(int, re.findall(r"\d+", shape))) for shape in shapes), default=0)
