"""Serve one peer: python -m peers MODULE THREADS CACHE. Requests and answers are lines of JSON."""

import gc
import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from kernel_file import as_in_a_file, dtype_name
from peers.problem import Idioms, Problem, Work, load
from peers.sampling import sample


class Server:
    """Each method is a request."""

    def __init__(self, module: str, threads: int, cache: Path) -> None:
        self.module, self.threads, self.cache = module, threads, cache
        self.problem: Problem | None = None
        self.idioms: Idioms = {}
        self.works: dict[str, Work] = {}

    @property
    def peer(self) -> Any:
        return importlib.import_module(self.module)

    def describe(self) -> str:
        description = str(self.peer.describe())
        gc.freeze()  # or each collection would walk through all that the peer has imported
        return description

    def load(
        self, name: str, kind: str | None, folder: str, dtypes: dict[str, str], shape: list[int]
    ) -> list[str]:
        self.problem, self.idioms, self.works = None, {}, {}
        gc.collect()
        source = (Path(folder) / f"{name}.py").read_text()
        inputs = {each: load(Path(folder) / f"{each}.npy", dtype) for each, dtype in dtypes.items()}
        self.problem = Problem(name, kind, source, inputs, tuple(shape), self.threads, self.cache)
        self.idioms = self.peer.idioms(self.problem)
        return list(self.idioms)

    def prepare(self, idiom: str, folder: str) -> list[str]:
        """Compile it, run it, save its outputs, and name their dtypes."""
        work = self.works[idiom] = self.idioms[idiom]()
        work.run()
        outputs = work.outputs()
        for number, output in enumerate(outputs):
            np.save(Path(folder) / f"out{number}.npy", as_in_a_file(output))
        return list(map(dtype_name, outputs))

    def time(self, idiom: str, seconds: float) -> list[float]:
        return sample(self.works[idiom].run, seconds, self.threads)

    def latency(self) -> dict[str, float]:
        return dict(self.peer.latency(self.problem))


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # libraries print
    np.seterr(all="ignore")
    server = Server(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            answer = {"value": getattr(server, method)(**arguments)}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
