"""Random loop-level statements. They compute in int32, so every bit of the result is known."""

from random import Random

LENGTH = 5  # of every array here

type Lines = list[str]


def indented(lines: Lines) -> Lines:
    return ["    " + line for line in lines]


class Loops:
    def __init__(self, rng: Random, source: str, result: str) -> None:
        self.rng = rng
        self.source = source
        self.result = result
        self.readable = [source]
        self.writable: list[str] = []
        self.counters: list[str] = []

    def sequential(self) -> str:
        self.readable.append(self.result)
        self.writable.append(self.result)
        start = [f"{self.result} = {self.source} * 2", "total = np.int32(1)"]
        return "\n".join([*start, *self.loop(2), f"{self.result}[0] += total"])

    def parallel(self) -> str:
        """Each thread writes only its own element, and reads what all wrote in the loop before."""
        self.counters += ["group", "thread"]
        threads = f"for thread in ks.threads({LENGTH}):"
        fill = ["total = np.int32(2)", f"held[thread] = {self.value(2)}"]
        self.readable.append("held")
        work = ["total = np.int32(0)", f"own = np.zeros({LENGTH}, np.int32)"]
        self.readable.append("own")
        self.writable.append("own")
        work += [*self.block(2, can_leave=False), f"{self.result}[group, thread] = total + {self.value(1)}"]
        body = [f"held = ks.shared({LENGTH}, np.int32)", threads, *indented(fill), threads, *indented(work)]
        start = f"{self.result} = np.zeros((3, {LENGTH}), np.int32)"
        return "\n".join([start, f"for group in ks.grid({self.rng.randint(0, 3)}):", *indented(body)])

    def number(self) -> str:
        return self.rng.choice([*self.counters, str(self.rng.randint(0, 3))])

    def index(self) -> str:
        number, other = self.number(), self.number()
        looked_up = f"{self.source}[{number} % {LENGTH}]"
        whole = self.rng.choice([number, number, f"({number} + {other})", f"({number} * 2 - 1)", looked_up])
        return self.rng.choice(["", "", "-1 - "]) + f"{whole} % {LENGTH}"

    def value(self, depth: int) -> str:
        if depth == 0 or self.rng.random() < 0.3:
            return self.rng.choice(["total", *[f"{self.rng.choice(self.readable)}[{self.index()}]"] * 3])
        first = self.value(depth - 1)
        if self.rng.random() < 0.15:
            return f"({first} if {self.condition()} else {self.value(depth - 1)})"
        second = self.rng.choice([self.number(), self.value(depth - 1)])
        return f"({first} {self.rng.choice(['+', '-', '*', '^', '&', '//', '%'])} {second})"

    def condition(self) -> str:
        first, second = (
            f"{self.rng.choice([self.value(0), self.number()])} {self.rng.choice(['<', '>=', '==', '!='])} "
            + self.number()
            for _ in range(2)
        )
        return self.rng.choice([first, first, f"{first} and {second}", f"not {first} or {second}"])

    def loop(self, depth: int) -> Lines:
        limit = self.rng.choice(["4", "3", self.number(), f"{self.source}[{self.index()}] % 4"])
        limits = self.rng.choice([limit, limit, f"1, {limit}", f"{limit}, -1, -2"])
        self.counters.append(f"i{len(self.counters)}")
        lines = [
            f"for {self.counters[-1]} in ks.loop({limits}):",
            *indented(self.block(depth, can_leave=True)),
        ]
        self.counters.pop()
        return lines

    def block(self, depth: int, can_leave: bool) -> Lines:
        return [line for _ in range(self.rng.randint(1, 3)) for line in self.statement(depth, can_leave)]

    def statement(self, depth: int, can_leave: bool) -> Lines:
        match self.rng.randrange(8 if depth else 5):
            case 0 if can_leave:
                return [f"if {self.condition()}:", "    " + self.rng.choice(["break", "continue"])]
            case 0 | 1 | 2:
                target = f"{self.rng.choice(self.writable)}[{self.index()}]"
                return [f"{target} {self.rng.choice(['=', '=', '+='])} {self.value(2)}"]
            case 3 | 4:
                return [f"total {self.rng.choice(['=', '+=', '^='])} {self.value(2)}"]
            case 5:
                return self.loop(depth - 1)
        lines = [f"if {self.condition()}:", *indented(self.block(depth - 1, can_leave))]
        return lines + (
            ["else:", *indented(self.block(depth - 1, can_leave))] if self.rng.random() < 0.5 else []
        )
