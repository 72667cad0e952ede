"""The results as Markdown tables."""

from collections.abc import Iterable, Iterator

from contest.peer import PEERS
from contest.results import Result
from contest.targets import Verdict

NARROWEST = 7
LONGEST_REASON = 300


class Table:
    """Padded, so that it reads as plain text too. Columns that hold text are named in `texts`."""

    def __init__(self, titles: list[str], texts: set[int], widths: Iterable[int]) -> None:
        self.titles, self.texts = titles, texts
        self.widths = [max(len(title), width) for title, width in zip(titles, widths, strict=True)]

    def row(self, cells: list[str]) -> str:
        padded = (
            cell.ljust(width) if column in self.texts else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(cells, self.widths, strict=True))
        )
        return f"| {' | '.join(padded)} |"

    def head(self) -> str:
        rules = ["-" * (w - 1) + ("-" if i in self.texts else ":") for i, w in enumerate(self.widths)]
        return f"{self.row(self.titles)}\n{self.row(rules)}"


def table(titles: list[str], texts: set[int], rows: list[list[str]]) -> str:
    layout = Table(titles, texts, (max(map(len, column)) for column in zip(titles, *rows, strict=True)))
    return "\n".join([layout.head(), *map(layout.row, rows)])


def figure(value: float | None) -> str:
    """Three digits, and no exponent."""
    if value is None:
        return "-"
    return f"{value:.{sum(value < limit for limit in (100, 10, 0.1, 0.01, 0.001))}f}"


def title_of(side: str) -> str:
    return PEERS[side][0] if side in PEERS else side


def times_layout(names: list[str], sides: list[str]) -> Table:
    """The rows of this one are printed as they are measured."""
    widths = [max(map(len, names)), *[NARROWEST] * len(sides)]
    return Table(["Kernel, ms", *map(title_of, sides)], {0}, widths)


def time_cell(result: Result, side: str) -> str:
    if best := result.fastest(side):
        return figure(best.ms) + (" simulated" if best.turns[0].get("simulated") else "")
    states = [each.failure or "ready" for each in result.entries if each.side == side]
    return "ready" if "ready" in states else states[0] if states else "no idiom"


def ratio_cell(result: Result, side: str) -> str:
    rounds = result.round_ratios(side, *PEERS)
    spread = f" ({figure(min(rounds))}-{figure(max(rounds))})" if len(rounds) > 1 else ""
    return figure(result.ratio(side, *PEERS)) + spread


def ratios_table(results: list[Result], ours: list[str]) -> str:
    def cells(result: Result) -> Iterator[str]:
        best, roof = result.fastest(*PEERS), result.roofline
        yield result.name
        yield f"{title_of(best.side)}, {best.idiom}" if best else "-"
        yield from (ratio_cell(result, side) for side in ours)
        yield f"{roof.rate:.0f} {roof.unit}" if roof else "-"
        yield figure(roof.ms if roof else None)
        yield from ("-" if (share := result.share(side)) is None else f"{share:.0%}" for side in ours)

    titles = ["Kernel", "Fastest peer", *(f"Ratio, {side}" for side in ours), "Roofline", "ms"]
    return table([*titles, *(f"Share, {side}" for side in ours)], {0, 1}, [list(cells(r)) for r in results])


def latency_table(results: list[Result], sides: list[str]) -> str:
    columns = [(key, side) for key in ("lower_ms", "runnable_ms") for side in sides]
    titles = [f"{'To IR' if key == 'lower_ms' else 'Runnable'}, {side}" for key, side in columns]
    rows = [
        [each.name, *(figure((each.latencies(side) or {}).get(key)) for key, side in columns)]
        for each in results
    ]
    return table(["Kernel, ms", *titles], {0}, rows)


def verdict_cell(verdict: Verdict) -> str:
    if verdict.value is None:
        return "not measured"
    word = {True: "holds", False: "MISSED", None: "incomplete"}[verdict.holds]
    missed_by = f": {', '.join(verdict.missed_by)}" if verdict.missed_by else ""
    return f"{figure(verdict.value)} {word}" + missed_by


def targets_table(verdicts: list[Verdict], ours: list[str]) -> str:
    rows: dict[tuple[str, str, str], dict[str, str]] = {}
    for each in verdicts:
        target = f"under {each.target:g}" if each.at_most else f"{each.target:g} or more"
        rows.setdefault((each.work, each.measure, target), {})[each.side] = verdict_cell(each)
    cells = [[*key, *(by_side.get(side, "") for side in ours)] for key, by_side in rows.items()]
    titles = ["Work", "Measure", "Target", *ours]
    layout = Table(titles, set(range(len(titles))), [0] * len(titles))  # too wide to pad
    return "\n".join([layout.head(), *map(layout.row, cells)])


def abridged(reason: str) -> str:
    """A compiler's error starts with its cause, and a traceback ends with it."""
    text, half = " ".join(reason.split()), LONGEST_REASON // 2
    return text if len(text) <= LONGEST_REASON else f"{text[:half]} ... {text[-half:]}"


def failures(results: list[Result]) -> Iterator[str]:
    for result in results:
        for each in result.entries:
            if each.reason:
                who = ", ".join(filter(None, (title_of(each.side), each.idiom)))
                yield f"- {result.name}: {who}: {each.failure}: {abridged(each.reason)}"
